import { createHash } from "node:crypto";

const MAX_DEPTH = 64;

/** `sha256:` and the hex digest of the RFC 8785 form of a JSON value. */
export function contentHash(value: unknown): string {
  return `sha256:${createHash("sha256").update(canonical(value)).digest("hex")}`;
}

/** The RFC 8785 form. Throws a RangeError for a value that has none. */
export function canonical(value: unknown): string {
  return write(value, 0);
}

function write(value: unknown, depth: number): string {
  if (typeof value === "number" && !Number.isFinite(value)) {
    throw new RangeError("a number is out of range");
  }
  if (typeof value === "string" && !value.isWellFormed()) {
    throw new RangeError("a string has a lone surrogate");
  }
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (depth >= MAX_DEPTH) throw new RangeError(`it is nested more than ${MAX_DEPTH} deep`);
  if (Array.isArray(value)) return `[${value.map((item) => write(item, depth + 1)).join(",")}]`;
  // Written straight to text: a rebuilt object would put the key "9" before "10".
  const members = Object.entries(value)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, item]) => `${write(key, depth)}:${write(item, depth + 1)}`);
  return `{${members.join(",")}}`;
}
