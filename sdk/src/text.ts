/** The text of a case, signed through a salted hash so that it can be erased: `receipt/text.py`. */

import { canonical, contentHash } from "./canonical.js";
import { isObject } from "./shape.js";

/** The keys that hold text, at any depth of a case, with their values once erased. */
const EMPTY = new Map<string, unknown>(
  Object.entries({ salt: null, prompt: "", output: null, tool_calls: [], reasons: [] }),
);

/** What is left without the text. This is the form that is signed. */
export function erased(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(erased);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, EMPTY.has(key) ? EMPTY.get(key) : erased(item)]),
  );
}

/** Whether a case has all of the text that was signed, or none. */
export function isIntact(value: unknown): boolean {
  if (!isObject(value) || (value.salt ?? null) === null) {
    return canonical(value) === canonical(erased(value));
  }
  const { text_hash, ...rest } = value;
  return text_hash === contentHash(rest);
}
