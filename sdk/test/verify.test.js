import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { KeyError, verify } from "../dist/index.js";

// The same files as the Python tests read. A broken one is named for the step that refuses it.
const fixture = (name) =>
  fileURLToPath(new URL(`../../tests/receipts/fixtures/${name}`, import.meta.url));
const publicKey = readFileSync(fixture("public.pem"));
const hmacKey = readFileSync(fixture("hmac.txt"));

for (const name of readdirSync(fixture("good"))) {
  test(`accepts ${name} with either key`, () => {
    for (const keys of [{ publicKey }, { hmacKey }, { publicKey, hmacKey }]) {
      const receipt = verify(readFileSync(fixture(`good/${name}`)), keys);
      assert.equal(receipt.verdict, name.split("-")[0]);
    }
  });
}

for (const name of readdirSync(fixture("../version-1")).filter((file) => file.endsWith(".json"))) {
  test(`accepts ${name} of version 1`, () => {
    const read = (file) => readFileSync(fixture(`../version-1/${file}`));
    assert.equal(verify(read(name), { publicKey: read("public.pem") }).verdict, name.split("-")[0]);
  });
}

for (const name of readdirSync(fixture("broken"))) {
  test(`refuses ${name}`, () => {
    assert.throws(() => verify(readFileSync(fixture(`broken/${name}`)), { publicKey, hmacKey }), {
      name: "InvalidReceiptError",
      step: Number.parseInt(name),
    });
  });
}

test("a missing or unusable key is not a finding about the receipt", () => {
  const receipt = readFileSync(fixture("good/pass-plain.json"), "utf8");
  for (const keys of [{}, { publicKey: hmacKey }, { hmacKey: publicKey }, { hmacKey: "" }]) {
    assert.throws(() => verify(receipt, keys), KeyError);
  }
});

test("the command's exit codes", () => {
  const command = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
  const run = (name, ...flags) =>
    spawnSync(process.execPath, [command, fixture(name), ...flags], { encoding: "utf8" });
  const key = ["--public-key", fixture("public.pem")];
  assert.match(run("good/pass-plain.json", ...key).stdout, /^Valid: PASS/);
  assert.equal(run("good/fail-template.json", ...key).status, 0);
  assert.equal(run("good/fail-template.json", ...key, "--gate").status, 2);
  assert.equal(run("good/inconclusive-confidence.json", ...key, "--gate").status, 3);
  assert.equal(run("broken/3-verdict-changed.json", ...key).status, 2);
  assert.equal(run("good/pass-plain.json").status, 1);
  assert.equal(run("absent.json", ...key).status, 1);
});
