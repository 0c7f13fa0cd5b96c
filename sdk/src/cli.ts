#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

import { InvalidReceiptError, verify } from "./index.js";

const USAGE = `Usage: swapgate-verify RECEIPT [--public-key FILE] [--key FILE] [--gate] [--json]

  --public-key FILE  Trust this Ed25519 key.
  --key FILE         Trust this HMAC key.
  --gate             Exit with the verdict's code: 0 pass, 2 fail, 3 inconclusive.
  --json             Print the receipt, less its cases.

Exits 0 for a valid receipt, 2 for an invalid one and 1 on any other error.`;

const EXIT_CODES = { pass: 0, error: 1, fail: 2, inconclusive: 3 };

/** Spell out the control characters that a terminal would obey. */
function printable(text: string): string {
  return text.replace(
    /[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function main(): number {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      "public-key": { type: "string" },
      key: { type: "string" },
      gate: { type: "boolean" },
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return EXIT_CODES.pass;
  }
  const [path, ...others] = positionals;
  if (path === undefined || others.length > 0) throw new Error(`Name one receipt.\n\n${USAGE}`);
  const { cases, ...receipt } = verify(readFileSync(path), {
    publicKey: values["public-key"] && readFileSync(values["public-key"]),
    hmacKey: values.key && readFileSync(values.key),
  });
  const { verdict, candidate, suite, finished_at } = receipt;
  const line = `${verdict.toUpperCase()} for ${candidate.model} on ${suite.name}`;
  console.log(
    printable(
      values.json ? JSON.stringify(receipt, null, 2) : `Valid: ${line}, run at ${finished_at}.`,
    ),
  );
  return values.gate ? EXIT_CODES[verdict] : EXIT_CODES.pass;
}

try {
  process.exitCode = main();
} catch (error) {
  console.error(`Error: ${printable(error instanceof Error ? error.message : String(error))}`);
  process.exitCode = error instanceof InvalidReceiptError ? EXIT_CODES.fail : EXIT_CODES.error;
}
