/** The format of a receipt. docs/receipts.md says what each field means. */

import * as s from "./shape.js";

export const VERSIONS = [1, 2] as const;
export const SCHEMES = ["hmac-sha256", "ed25519"] as const;
export const ROLES = ["baseline", "candidate"] as const;

const texts = s.orElse(s.list(s.text), []);
const count = s.orElse(s.integer, 0);
const maybe = s.optional(s.number);
const verdicts = ["pass", "fail", "inconclusive"] as const;
const figure = s.nullable(s.number);
const share = s.matching<number>("from 0 to 1", (v) => typeof v === "number" && v >= 0 && v <= 1);
const change = s.matching<number>("from -1 to 1", (v) => typeof v === "number" && v * v <= 1);
const level = s.matching<number>("inside 0 to 1", (v) => typeof v === "number" && v > 0 && v < 1);

const outcome = {
  verdict: s.oneOf("pass", "fail", "needs-review", "error", "unscored"),
  broken: s.orElse(s.boolean, false),
  overruled: s.optional(s.text),
  status: s.optional(s.text),
  score: s.optional(s.number),
  probability: s.optional(s.number),
  reasons: texts,
  output: s.optional(s.text),
  tool_calls: s.orElse(s.list(s.anyObject), []),
  latency_ms: s.optional(s.number),
  first_token_ms: s.optional(s.number),
  cost_usd: s.optional(s.number),
};
const result = s.object(outcome);

const decidedBy = s.optional(
  s.oneOf("broken", "same", "oracle", "judge", "recording", "form", "person"),
);
const pair = s.object({
  model: s.text,
  repaired: s.orElse(s.boolean, false),
  baseline: result,
  candidate: result,
  decided_by: decidedBy,
});

const caseResult = s.object({
  id: s.text,
  template: s.text,
  cluster: s.text,
  must_pass: s.orElse(s.boolean, false),
  conversation: s.optional(s.text),
  events: texts,
  recorded_calls: s.orElse(s.integer, 1),
  mode: s.optional(s.text),
  digest: s.optional(s.text),
  prompt: s.text,
  baseline: s.optional(result),
  candidate: result,
  repeats: s.orElse(s.list(s.object({ ...outcome, id: s.text })), []),
  decided_by: decidedBy,
  queue: s.optional(s.oneOf("replay", "judge", "person")),
  draw: count,
  pairs: s.orElse(s.list(pair), []),
  salt: s.optional(s.text),
  text_hash: s.optional(s.text),
});

const promptChange = s.object({
  old_file: s.text,
  new_file: s.text,
  old_hash: s.text,
  new_hash: s.text,
  diff: s.text,
  templates: s.list(s.text),
  cases: s.integer,
});

const model = {
  model: s.text,
  provider: s.optional(s.text),
  served: texts,
  adaptations: texts,
  warnings: texts,
  prompts: s.orElse(s.list(promptChange), []),
  params: s.orElse(s.anyObject, {}),
};

const judgeTest = s.object({
  template: s.text,
  fit: s.boolean,
  recorded: s.integer,
  recorded_passed: s.integer,
  faults: s.integer,
  faults_failed: s.integer,
  problem: s.optional(s.text),
});

const side = s.object({
  ...model,
  pass_rate: s.number,
  estimated_pass_rate: maybe,
  weighted_pass_rate: figure,
  undecided: s.integer,
  broken: count,
  cost_usd: figure,
  cost_per_call_usd: figure,
  latency_p50_ms: figure,
  latency_p95_ms: figure,
  first_token_p50_ms: maybe,
});

const interval = s.object({ low: change, high: change });

const comparison = {
  cases: s.integer,
  conversations: s.optional(s.integer),
  broke: s.integer,
  fixed: s.integer,
  undecided: s.integer,
  interval: s.nullable(interval),
};

const template = s.object({
  ...comparison,
  id: s.text,
  name: s.text,
  share: s.nullable(share),
  monthly_calls: maybe,
  baseline_pass_rate: figure,
  candidate_pass_rate: figure,
  regressed: s.boolean,
});

const review = s.object({
  by: s.text,
  receipt_id: s.text,
  content_hash: s.text,
  rulings: s.list(
    s.object({
      case: s.text,
      side: s.oneOf(...ROLES),
      was: s.text,
      verdict: s.oneOf("pass", "fail"),
      by: s.optional(s.text),
    }),
  ),
  was: s.optional(s.oneOf(...verdicts)),
});

const route = s.object({ template: s.text, model: s.text });

const trial = s.object({
  template: s.text,
  model: s.text,
  verdict: s.oneOf(...verdicts, "skipped"),
  reason: s.text,
  repaired: s.orElse(s.boolean, false),
  first_draw: count,
  replayed: count,
  pass_rate: maybe,
  baseline_pass_rate: maybe,
  interval: s.optional(interval),
  cost_per_call_usd: maybe,
  baseline_cost_per_call_usd: maybe,
  latency_p95_ms: maybe,
});

const bill = s.object({
  template: s.text,
  before_usd: figure,
  after_usd: figure,
  before_per_call_usd: maybe,
  after_per_call_usd: maybe,
});

const plan = s.object({
  baseline: s.text,
  candidates: s.list(s.object(model)),
  trials: s.list(trial),
  max_latency_ms: maybe,
  least_cases: s.integer,
  bills: s.list(bill),
  calls: s.integer,
  matrix_calls: s.integer,
});

const signal = s.object({
  template: s.text,
  name: s.text,
  verdict: s.oneOf(...verdicts, "info"),
  text: s.text,
  then: maybe,
  now: maybe,
  then_count: s.optional(s.integer),
  now_count: s.optional(s.integer),
  p_value: maybe,
});

const watch = s.object({
  since: s.text,
  calls: s.integer,
  signals: s.list(signal),
  cost_before_usd: maybe,
  cost_now_usd: maybe,
});

export const signatures = s.list(
  s.object({ scheme: s.oneOf(...SCHEMES), key_id: s.text, value: s.text }),
);

export const receipt = s.object({
  version: s.oneOf(...VERSIONS),
  kind: s.oneOf("compare", "eval", "plan", "watch"),
  id: s.text,
  run_id: s.text,
  started_at: s.text,
  finished_at: s.text,
  oldest_answer_at: s.optional(s.text),
  created_at: s.text,
  sequence: s.integer,
  previous: s.nullable(s.text),
  verdict: s.oneOf(...verdicts),
  reasons: s.list(s.text),
  stopped: s.nullable(s.text),
  suite: s.object({
    name: s.text,
    hash: s.text,
    origin: s.oneOf("drafted", "catalog"),
    approved_by: s.nullable(s.text),
    coverage: figure,
    file: s.optional(s.text),
    only: texts,
    left_out: s.orElse(s.record(s.integer), {}),
    erased: count,
  }),
  baseline: s.nullable(side),
  candidate: side,
  judge: s.object({
    name: s.text,
    model: s.optional(s.object(model)),
    tests: s.orElse(s.list(judgeTest), []),
    gradings: count,
    oracles: texts,
  }),
  thresholds: s.object({ fail_under: share, max_regression: share, confidence: s.optional(level) }),
  spend_usd: figure,
  earlier_spend_usd: s.orElse(s.number, 0),
  budget_usd: figure,
  prices: s.nullable(s.text),
  changes: s.nullable(s.object({ added: texts, changed: texts, missing: texts })),
  review: s.nullable(review),
  routes: s.orElse(s.list(route), []),
  plan: s.optional(plan),
  watch: s.optional(watch),
  overall: s.object({
    ...comparison,
    level: s.number,
    more_cases: s.nullable(s.integer),
    more_reviews: s.optional(s.integer),
  }),
  templates: s.list(template),
  cases: s.list(caseResult),
  content_hash: s.text,
  signatures,
});

export type Receipt = ReturnType<typeof receipt>;
export type CaseResult = ReturnType<typeof caseResult>;
export type Result = ReturnType<typeof result>;
export type Plan = ReturnType<typeof plan>;
export type Route = ReturnType<typeof route>;
export type Trial = ReturnType<typeof trial>;
export type Watch = ReturnType<typeof watch>;
export type Role = (typeof ROLES)[number];
export type Scheme = (typeof SCHEMES)[number];
export type Thresholds = Receipt["thresholds"];
export type Verdict = Receipt["verdict"];
