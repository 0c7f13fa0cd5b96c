/** The rule of docs/gate.md, as `gate/rule.py` has it. */

import { droppedLess, droppedMore, type Pairs } from "./paired.js";
import { above, exact, minus, ratio, type Ratio } from "./ratio.js";
import { ROLES } from "./receipt.js";
import type { CaseResult, Receipt, Result, Role, Thresholds, Verdict } from "./receipt.js";

const TEMPLATE_RISK_ONE_IN = 20;
const SCORE_DROP = minus(ratio(15, 100), ratio(1, 1e12));

/** The verdict that follows from a run's cases. */
export function decide(run: Pick<Receipt, "kind" | "cases" | "thresholds">): Verdict {
  const { kind, cases, thresholds } = run;
  if (cases.length === 0) return "inconclusive";
  if (kind === "eval") {
    if (cases.some(taskRegressed)) return "fail";
    return cases.every((each) => isDecided(each.candidate)) ? "pass" : "inconclusive";
  }
  if (breaches(cases, thresholds, "candidate")) return "fail";
  const scored = ROLES.every((role) => cases.some((each) => isDecided(each[role])));
  const clear = scored && !breaches(cases, thresholds, "baseline") && isSure(cases, thresholds);
  return clear ? "pass" : "inconclusive";
}

function isDecided(result: Result | null): boolean {
  return result?.verdict === "pass" || result?.verdict === "fail";
}

/** Count as if the undecided calls of the favoured model passed, and the other's failed. */
function read(cases: CaseResult[], favour: Role) {
  const tally = { cases: cases.length, broke: 0, fixed: 0, passed: 0, mustPassBroke: 0 };
  for (const each of cases) {
    const [before, after] = ROLES.map((role) =>
      isDecided(each[role]) ? each[role]?.verdict === "pass" : role === favour,
    );
    if (after) tally.passed++;
    if (after && !before) tally.fixed++;
    if (before && !after) tally.broke++;
    if (before && !after && each.must_pass) tally.mustPassBroke++;
  }
  return tally;
}

function drop({ cases, broke, fixed }: Pairs): Ratio {
  return ratio(broke - fixed, cases);
}

function breaches(cases: CaseResult[], thresholds: Thresholds, favour: Role): boolean {
  const tally = read(cases, favour);
  const margin = exact(thresholds.max_regression);
  return (
    above(exact(thresholds.fail_under), ratio(tally.passed, tally.cases)) ||
    above(drop(tally), margin) ||
    tally.mustPassBroke > 0 ||
    templateRegressed(cases, margin, favour)
  );
}

function templateRegressed(cases: CaseResult[], margin: Ratio, favour: Role): boolean {
  const groups = new Map<string, CaseResult[]>();
  for (const each of cases) {
    const group = groups.get(each.template);
    if (group) group.push(each);
    else groups.set(each.template, [each]);
  }
  const risk = ratio(1, TEMPLATE_RISK_ONE_IN * groups.size);
  return [...groups.values()]
    .map((group) => read(group, favour))
    .some((pairs) => above(drop(pairs), margin) && droppedMore(pairs, margin, risk));
}

function isSure(cases: CaseResult[], { confidence, max_regression }: Thresholds): boolean {
  if (confidence === null) return true;
  const [part, whole] = minus(ratio(1, 1), exact(confidence));
  return droppedLess(read(cases, "baseline"), exact(max_regression), [part, 2n * whole]);
}

function taskRegressed({ baseline: before, candidate: after }: CaseResult): boolean {
  if (before === null) return false;
  if (before.verdict === "pass" && after.verdict === "fail") return true;
  if ([before, after].some(({ verdict }) => verdict === "error" || verdict === "unscored")) {
    return false;
  }
  if (before.score === null || after.score === null) return false;
  return !above(SCORE_DROP, minus(exact(before.score), exact(after.score)));
}
