/** One candidate against the baseline, by the rule of docs/gate.md, as `gate/rule.py` has it. */

import { droppedLess, droppedMore, type Pairs } from "./paired.js";
import { above, exact, floorTimes, minus, ratio, type Ratio } from "./ratio.js";
import { type CaseResult, ROLES, type Thresholds, type Verdict } from "./receipt.js";
import { exceeds } from "./sampling.js";
import * as tally from "./tally.js";
import { caseDrop, type Measure, read, sum, type Unit, unitDrop } from "./tally.js";

const SAMPLE_RISK = 0.05;
const TEMPLATE_RISK_ONE_IN = 20;
const DOUBT_RISK = ratio(1, 40);
const ENOUGH_TO_MATTER = 5;
const WEIGHT_SCALE = 1e9;

/** Whether a condition holds, or null if that is undecided. */
type Finding = boolean | null;

const sizeOf = (units: Unit[]) => sum(units.map(({ size }) => size));

export class Gate {
  private readonly units: Unit[];
  private readonly groups: Map<string, Unit[]>;
  private readonly margin: Ratio;

  constructor(
    private readonly cases: CaseResult[],
    private readonly thresholds: Thresholds,
    private readonly shares = new Map<string, number>(),
    private readonly version = 2,
  ) {
    this.units = tally.unitsOf(cases);
    this.groups = tally.groupBy(this.units, ({ template }) => template);
    this.margin = exact(thresholds.max_regression);
  }

  decide(): Verdict {
    if (this.cases.length === 0) return "inconclusive";
    const findings = this.failures();
    if (findings.includes(true)) return "fail";
    return findings.includes(null) || this.isInDoubt() ? "inconclusive" : "pass";
  }

  private failures(): Finding[] {
    const { units, cases, groups } = this;
    const allowed = floorTimes(minus(ratio(1, 1), exact(this.thresholds.fail_under)), cases.length);
    const blame = ratio(1, TEMPLATE_RISK_ONE_IN * groups.size);
    return [
      exceeds(units, tally.misses, allowed, SAMPLE_RISK),
      this.beyondMargin(caseDrop, cases.length),
      units.length < cases.length && this.beyondMargin(unitDrop, units.length),
      this.version > 1 && groups.size > 1 && this.weightedDrop(),
      this.moreBroken(),
      this.mustPass(),
      groups.size > 1 && [...groups.values()].some((group) => this.dropped(group, blame)),
    ];
  }

  private isInDoubt(): boolean {
    const { units, cases, groups, version } = this;
    if (!ROLES.every((role) => cases.some((each) => tally.isDecided(each[role])))) return true;
    const risk = version > 1 ? DOUBT_RISK : ratio(1, TEMPLATE_RISK_ONE_IN * groups.size);
    const doubted = (group: Unit[]) => this.dropped(group, risk) !== false;
    if (groups.size > 1 && [...groups.values()].some(doubted)) return true;
    if (version > 1 && !units.some(({ passes }) => passes.baseline[0])) return true;
    if (version > 1 && [...groups].some(([name, group]) => this.isDead(name, group))) return true;
    if (this.thresholds.confidence === null) return false;
    const [part, whole] = minus(ratio(1, 1), exact(this.thresholds.confidence));
    return !droppedLess(read(units, "baseline"), this.margin, [part, 2n * whole]);
  }

  private beyondMargin(measure: Measure, whole: number): Finding {
    return exceeds(this.units, measure, floorTimes(this.margin, whole), SAMPLE_RISK);
  }

  private weightedDrop(): Finding {
    const weights = new Map<string, number>();
    let whole = 0;
    for (const [name, group] of this.groups) {
      const weight = Math.floor(((this.shares.get(name) ?? 0) * WEIGHT_SCALE) / sizeOf(group));
      weights.set(name, weight);
      whole += weight * sizeOf(group);
    }
    return this.beyondMargin((unit, passes) => {
      const [least, most] = caseDrop(unit, passes);
      return [least * weights.get(unit.template)!, most * weights.get(unit.template)!];
    }, whole);
  }

  private moreBroken(): Finding {
    const more = this.cases.map(({ baseline, candidate }) =>
      baseline?.status === "success" ? Number(candidate.broken) - Number(baseline.broken) : 0,
    );
    return above(ratio(sum(more), this.cases.length), this.margin);
  }

  private mustPass(): Finding {
    const marked = this.cases
      .filter(({ must_pass }) => must_pass)
      .map(({ baseline, candidate }) => [baseline?.verdict, candidate.verdict]);
    if (marked.some(([before, after]) => before === "pass" && after === "fail")) return true;
    return marked.every(([before, after]) => before === "fail" || after === "pass") ? false : null;
  }

  /** Whether the paired test shows a drop beyond the margin. */
  private dropped(units: Unit[], risk: Ratio): Finding {
    const shown = (pairs: Pairs) =>
      above(ratio(pairs.broke - pairs.fixed, pairs.cases), this.margin) &&
      droppedMore(pairs, this.margin, risk);
    if (!shown(read(units, "baseline"))) return false;
    if (shown(read(units, "candidate"))) return true;
    if (!units.some(({ queue }) => queue)) return null;
    const fixed = units.filter((unit) => unitDrop(unit, unit.passes)[1] === -1).length;
    let [needed, beyond] = [0, units.length - fixed + 1];
    while (needed < beyond) {
      const broke = (needed + beyond) >> 1;
      if (shown({ cases: units.length, broke, fixed })) beyond = broke;
      else needed = broke + 1;
    }
    return exceeds(units, unitDrop, needed - fixed - 1, Number(risk[0]) / Number(risk[1]));
  }

  private isDead(name: string, units: Unit[]): boolean {
    if (units.some(({ passes }) => passes.candidate[0])) return false;
    const share = exact(this.shares.get(name) ?? 0);
    return sizeOf(units) >= ENOUGH_TO_MATTER || above(share, this.margin);
  }
}
