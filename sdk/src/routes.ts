/** From the trials of a plan to its routes and its verdict, as `gate/routes.py` has it. */

import type { CaseResult, Plan, Result, Route, Thresholds, Trial, Verdict } from "./receipt.js";
import { Gate } from "./rule.js";
import { groupBy } from "./tally.js";

const NOT_REPLAYED = { verdict: "unscored", status: "not-made", broken: false } as Result;

/** The first trial whose verdict does not follow from its cases. */
export function wrongTrial(cases: CaseResult[], thresholds: Thresholds, plan: Plan) {
  const groups = groupBy(cases, ({ template }) => template);
  return plan.trials.find(({ template, model, verdict, repaired, first_draw }) => {
    if (verdict === "skipped") return false;
    const own = (groups.get(template) ?? [])
      .filter(({ draw, must_pass }) => draw >= first_draw || must_pass)
      .map((each) => {
        const pair = each.pairs.find((one) => one.model === model && one.repaired === repaired);
        const { baseline = NOT_REPLAYED, candidate = NOT_REPLAYED } = pair ?? {};
        return { ...each, baseline, candidate };
      });
    return new Gate(own, thresholds).decide() !== verdict;
  });
}

function isWorthMoving(trial: Trial, maxLatency: number | null): boolean {
  const { cost_per_call_usd: cost, baseline_cost_per_call_usd: before } = trial;
  if (trial.verdict !== "pass" || (cost && before !== null && cost >= before)) return false;
  return maxLatency === null || (trial.latency_p95_ms ?? 0) <= maxLatency;
}

/** For each template the cheapest candidate that passed, or else the baseline. */
export function chooseRoutes(cases: CaseResult[], plan: Plan): Route[] {
  const trials = groupBy(plan.trials, ({ template }) => template);
  return [...new Set(cases.map(({ template }) => template))].map((template) => {
    const [best] = (trials.get(template) ?? [])
      .filter((trial) => isWorthMoving(trial, plan.max_latency_ms))
      .sort((a, b) => (a.cost_per_call_usd ?? 0) - (b.cost_per_call_usd ?? 0));
    return { template, model: best?.model ?? plan.baseline };
  });
}

export function decidePlan(routes: Route[], plan: Plan): Verdict {
  const staying = routes.filter(({ model }) => model === plan.baseline).map((r) => r.template);
  const unsure = plan.trials.some(
    ({ template, verdict }) => verdict === "inconclusive" && staying.includes(template),
  );
  return unsure || routes.length === 0 ? "inconclusive" : "pass";
}
