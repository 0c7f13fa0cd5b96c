export { canonical, contentHash } from "./canonical.js";
export { InvalidReceiptError, KeyError } from "./errors.js";
export { decide } from "./gate.js";
export type { Keys } from "./keys.js";
export type { CaseResult, Plan, Receipt, Result, Route, Thresholds, Verdict } from "./receipt.js";
export { verify } from "./verify.js";
