import { InvalidReceiptError } from "./errors.js";
import { isObject } from "./shape.js";

/** Step 1: one JSON object in UTF-8, with no key twice in any object. */
export function parse(bytes: Uint8Array): Record<string, unknown> {
  let text: string, content: unknown;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    content = JSON.parse(text);
  } catch {
    throw new InvalidReceiptError(1, "it is not JSON in UTF-8");
  }
  refuseDuplicateKeys(text);
  if (!isObject(content)) throw new InvalidReceiptError(1, "it is not a JSON object");
  return content;
}

/** JSON.parse silently keeps the last of two equal keys. `text` is known to be valid JSON. */
function refuseDuplicateKeys(text: string): void {
  const open: Set<string>[] = [];
  let start = 0;
  let end = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === "{") open.push(new Set());
    else if (character === "}") open.pop();
    else if (character === '"') {
      start = at++;
      while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
      end = at + 1;
    } else if (character === ":") {
      const key = JSON.parse(text.slice(start, end)) as string;
      if (open.at(-1)?.has(key)) {
        throw new InvalidReceiptError(1, `it has the duplicate key '${key.slice(0, 60)}'`);
      }
      open.at(-1)?.add(key);
    }
  }
}
