/** Which rule decides which kind of run, as `gate/verdict.py` has it. */

import { above, exact, minus, ratio } from "./ratio.js";
import type { CaseResult, Receipt, Thresholds, Verdict, Watch } from "./receipt.js";
import { chooseRoutes, decidePlan } from "./routes.js";
import { Gate } from "./rule.js";
import { isDecided } from "./tally.js";

const SCORE_DROP = minus(ratio(15, 100), ratio(1, 1e12));

type Run = Pick<Receipt, "kind" | "cases" | "thresholds"> &
  Partial<Pick<Receipt, "version" | "templates" | "plan" | "watch">>;

/** The verdict that follows from a run's cases. */
export function decide(run: Run): Verdict {
  const { kind, cases, thresholds, version = 2, templates = [], plan, watch } = run;
  if (kind === "compare") {
    const shares = new Map(templates.flatMap(({ id, share }) => (share === null ? [] : [[id, share]])));
    return new Gate(cases, thresholds, shares, version).decide();
  }
  if (kind === "eval") return decideTasks(cases, thresholds, version);
  if (kind === "plan" && plan) return decidePlan(chooseRoutes(cases, plan), plan);
  if (kind === "watch" && watch) return decideWatch(watch);
  return "inconclusive";
}

function decideTasks(cases: CaseResult[], thresholds: Thresholds, version: number): Verdict {
  if (cases.length === 0) return "inconclusive";
  const unfailed = cases.filter(({ candidate }) => candidate.verdict !== "fail").length;
  const tooFew = version > 1 && above(exact(thresholds.fail_under), ratio(unfailed, cases.length));
  if (tooFew || cases.some(taskRegressed)) return "fail";
  return cases.every((each) => isDecided(each.candidate)) ? "pass" : "inconclusive";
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

function decideWatch({ signals }: Watch): Verdict {
  const verdicts = ["fail", "inconclusive", "pass"] as const;
  return verdicts.find((one) => signals.some(({ verdict }) => verdict === one)) ?? "inconclusive";
}
