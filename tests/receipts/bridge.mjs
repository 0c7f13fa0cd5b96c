// Answers one JSON question a line, so that a property test starts Node only once.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { canonical, decide, verify } from "../../sdk/dist/index.js";

const questions = {
  canonical,
  decide,
  verify(path, publicKey, hmacKey) {
    try {
      return verify(readFileSync(path), { publicKey, hmacKey }).verdict;
    } catch (error) {
      return error.step ?? error.stack;
    }
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...values] = JSON.parse(line);
  console.log(JSON.stringify(questions[name](...values)));
}
