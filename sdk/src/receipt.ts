/** The format of a receipt. docs/receipts.md says what each field means. */

import * as s from "./shape.js";

export const VERSION = 1;
export const SCHEMES = ["hmac-sha256", "ed25519"] as const;
export const ROLES = ["baseline", "candidate"] as const;

const texts = s.orElse(s.list(s.text), []);
const figure = s.nullable(s.number);
const share = s.matching<number>("from 0 to 1", (v) => typeof v === "number" && v >= 0 && v <= 1);
const change = s.matching<number>("from -1 to 1", (v) => typeof v === "number" && v * v <= 1);
const level = s.matching<number>("inside 0 to 1", (v) => typeof v === "number" && v > 0 && v < 1);

const outcome = {
  verdict: s.oneOf("pass", "fail", "needs-review", "error", "unscored"),
  status: s.optional(s.text),
  score: s.optional(s.number),
  probability: s.optional(s.number),
  reasons: texts,
  output: s.optional(s.text),
  tool_calls: s.orElse(s.list(s.anyObject), []),
  latency_ms: s.optional(s.number),
  cost_usd: s.optional(s.number),
};
const result = s.object(outcome);

const caseResult = s.object({
  id: s.text,
  template: s.text,
  cluster: s.text,
  must_pass: s.orElse(s.boolean, false),
  mode: s.optional(s.text),
  digest: s.optional(s.text),
  prompt: s.text,
  baseline: s.optional(result),
  candidate: result,
  repeats: s.orElse(s.list(s.object({ ...outcome, id: s.text })), []),
});

const model = { model: s.text, provider: s.optional(s.text), served: texts, adaptations: texts };

const side = s.object({
  ...model,
  pass_rate: s.number,
  weighted_pass_rate: figure,
  undecided: s.integer,
  cost_usd: figure,
  cost_per_call_usd: figure,
  latency_p50_ms: figure,
  latency_p95_ms: figure,
});

const comparison = {
  cases: s.integer,
  broke: s.integer,
  fixed: s.integer,
  undecided: s.integer,
  interval: s.nullable(s.object({ low: change, high: change })),
};

const template = s.object({
  ...comparison,
  id: s.text,
  name: s.text,
  share: figure,
  baseline_pass_rate: figure,
  candidate_pass_rate: s.number,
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
    }),
  ),
});

export const signatures = s.list(
  s.object({ scheme: s.oneOf(...SCHEMES), key_id: s.text, value: s.text }),
);

export const receipt = s.object({
  version: s.oneOf(VERSION),
  kind: s.oneOf("compare", "eval"),
  id: s.text,
  run_id: s.text,
  started_at: s.text,
  finished_at: s.text,
  created_at: s.text,
  sequence: s.integer,
  previous: s.nullable(s.text),
  verdict: s.oneOf("pass", "fail", "inconclusive"),
  reasons: s.list(s.text),
  stopped: s.nullable(s.text),
  suite: s.object({
    name: s.text,
    hash: s.text,
    origin: s.oneOf("drafted", "catalog"),
    approved_by: s.nullable(s.text),
    coverage: figure,
  }),
  baseline: s.nullable(side),
  candidate: side,
  judge: s.object({ name: s.text, model: s.optional(s.object(model)) }),
  thresholds: s.object({ fail_under: share, max_regression: share, confidence: s.optional(level) }),
  spend_usd: figure,
  budget_usd: figure,
  prices: s.nullable(s.text),
  changes: s.nullable(s.object({ added: texts, changed: texts, missing: texts })),
  review: s.nullable(review),
  overall: s.object({ ...comparison, level: s.number, more_cases: s.nullable(s.integer) }),
  templates: s.list(template),
  cases: s.list(caseResult),
  content_hash: s.text,
  signatures,
});

export type Receipt = ReturnType<typeof receipt>;
export type CaseResult = ReturnType<typeof caseResult>;
export type Result = ReturnType<typeof result>;
export type Role = (typeof ROLES)[number];
export type Scheme = (typeof SCHEMES)[number];
export type Thresholds = Receipt["thresholds"];
export type Verdict = Receipt["verdict"];
