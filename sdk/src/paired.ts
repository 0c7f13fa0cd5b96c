/** The exact paired test of docs/gate.md, in the same integer steps as `gate/paired.py`. */

import { above, type Ratio } from "./ratio.js";

const PEAK = 2n ** 64n;

export interface Pairs {
  cases: number;
  broke: number;
  fixed: number;
}

/** Whether the drop is shown to be above `margin`, with at most `risk` of being wrong. */
export function droppedMore({ cases, broke, fixed }: Pairs, margin: Ratio, risk: Ratio): boolean {
  const [below, total] = atMost(broke - 1, BigInt(cases), margin, BigInt(fixed + 1));
  return !above([total - below, total], risk);
}

/** Whether the drop is shown not to be above `margin`. */
export function droppedLess({ cases, broke, fixed }: Pairs, margin: Ratio, risk: Ratio): boolean {
  if (margin[0] === margin[1]) return true;
  return !above(atMost(broke, BigInt(cases), margin, BigInt(fixed)), risk);
}

/** The chance that Bin(cases, part/whole) + NegBin(tails, 1/2) <= count. */
function atMost(count: number, cases: bigint, [part, whole]: Ratio, tails: bigint): Ratio {
  const mode = part === whole ? cases : ((cases + 1n) * part) / whole;
  const forced = weigh(mode, (k) => [(cases - k) * part, (k + 1n) * (whole - part)], cases);
  const heads = weigh(tails ? tails - 1n : 0n, (k) => [k + tails, 2n * k + 2n], null);
  let allHeads = 0n;
  const running = heads.weights.map((weight) => (allHeads += weight));
  let below = 0n;
  let allForced = 0n;
  for (const [at, weight] of forced.weights.entries()) {
    const left = count - forced.first - at - heads.first;
    if (left >= 0) below += weight * (running[left] ?? allHeads);
    allForced += weight;
  }
  return [below, allForced * allHeads];
}

/** The first value with any weight, and the weights from there. `step(k)` is P(k+1)/P(k). */
function weigh(mode: bigint, step: (k: bigint) => Ratio, most: bigint | null) {
  const weights = [PEAK];
  let first = mode;
  for (let weight = PEAK; first > 0n && weight; weights.push(weight)) {
    const [up, down] = step(--first);
    weight = (weight * down) / up;
  }
  weights.reverse();
  for (let value = mode, weight = PEAK; value !== most && weight; weights.push(weight)) {
    const [up, down] = step(value++);
    weight = (weight * up) / down;
  }
  return { first: Number(first), weights };
}
