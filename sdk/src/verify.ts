/** Checking a receipt. The steps are numbered as in docs/receipts.md and `receipt/verify.py`. */

import { canonical, contentHash } from "./canonical.js";
import { InvalidReceiptError } from "./errors.js";
import { decide } from "./gate.js";
import { type Key, type Keys, loadKeys } from "./keys.js";
import { parse } from "./parse.js";
import * as format from "./receipt.js";
import { chooseRoutes, wrongTrial } from "./routes.js";
import { type Shape, ShapeError } from "./shape.js";
import { erased, isIntact } from "./text.js";

/**
 * Return the receipt if every step holds, whatever its verdict, or throw.
 *
 * It takes the file's content and not a parsed object, in which duplicate keys no longer show.
 */
export function verify(file: string | Uint8Array, keys: Keys): format.Receipt {
  const trusted = loadKeys(keys);
  const content = parse(typeof file === "string" ? Buffer.from(file) : file);
  if (!format.VERSIONS.some((version) => version === content.version)) {
    const found = typeof content.version === "number" ? content.version : "none";
    throw new InvalidReceiptError(2, `it has version ${found}, and this package reads 1 and 2`);
  }
  checkSignatures(content.signatures, checkedHash(content), trusted);
  const receipt = read(6, format.receipt, content, "receipt");
  checkFindings(receipt);
  return receipt;
}

function read<T>(step: number, shape: Shape<T>, value: unknown, name: string): T {
  try {
    return shape(value, name);
  } catch (error) {
    throw error instanceof ShapeError ? new InvalidReceiptError(step, error.message) : error;
  }
}

function checkedHash({ content_hash, signatures, ...signed }: Record<string, unknown>): string {
  const cases = signed.version === 1 ? undefined : signed.cases;
  let actual: string, intact: boolean;
  try {
    actual = contentHash(cases === undefined ? signed : { ...signed, cases: erased(cases) });
    intact = !Array.isArray(cases) || cases.every(isIntact);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InvalidReceiptError(3, `it has no canonical form, as ${error.message}`);
  }
  if (actual !== content_hash || !intact) {
    throw new InvalidReceiptError(3, "its content has been changed since it was hashed");
  }
  return actual;
}

function checkSignatures(listed: unknown, digest: string, keys: Key[]): void {
  const signatures = read(4, format.signatures, listed ?? [], "signatures");
  for (const scheme of format.SCHEMES) {
    const count = signatures.filter((signature) => signature.scheme === scheme).length;
    if (count !== 1) {
      const fault = count ? "is repeated" : "has been stripped";
      throw new InvalidReceiptError(4, `its ${scheme} signature ${fault}`);
    }
  }
  // Node's hex decoder stops silently at the first character that is not a digit.
  if (!signatures.every(({ value }) => /^(?:[0-9a-f]{2}){1,64}$/.test(value))) {
    throw new InvalidReceiptError(4, "a signature is not in lower-case hex");
  }
  for (const key of keys) {
    const signature = signatures.find(({ scheme }) => scheme === key.scheme);
    if (signature?.key_id !== key.id) {
      throw new InvalidReceiptError(5, `it is not signed with the ${key.scheme} key ${key.id}`);
    }
    if (!key.accepts(Buffer.from(digest), Buffer.from(signature.value, "hex"))) {
      throw new InvalidReceiptError(5, `its ${key.scheme} signature does not match its content`);
    }
  }
}

function checkFindings(receipt: format.Receipt): void {
  for (const role of format.ROLES) {
    const results = receipt.cases.flatMap((each) => each[role] ?? []);
    const passed = results.filter(({ verdict }) => verdict === "pass").length;
    const side = receipt[role];
    if (side ? side.pass_rate !== passed / (results.length || 1) : results.length > 0) {
      throw new InvalidReceiptError(7, `the ${role}'s pass rate does not follow from the cases`);
    }
  }
  const { cases, thresholds, plan } = receipt;
  const trial = plan && wrongTrial(cases, thresholds, plan);
  if (trial) {
    const which = `${trial.model} for ${trial.template}`;
    throw new InvalidReceiptError(8, `the verdict on ${which} does not follow from the cases`);
  }
  if (canonical(receipt.routes) !== canonical(plan ? chooseRoutes(cases, plan) : [])) {
    throw new InvalidReceiptError(8, "its routes do not follow from its trials");
  }
  const verdict = decide(receipt);
  if (verdict !== receipt.verdict) {
    throw new InvalidReceiptError(8, `it says ${receipt.verdict}, but its cases give ${verdict}`);
  }
}
