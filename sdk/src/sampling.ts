/** Whether a total exceeds a limit when only a random sample is decided: `gate/sampling.py`. */

import { type Measure, type Queue, QUEUES, type Span, sum, type Unit } from "./tally.js";

const BETS = [0.05, 0.15, 0.4, 0.9];

type Value = [Queue, Span];

const isKnown = ([least, most]: Span) => least === most;

/** Whether the units' total is above `limit`, or null if that cannot be told yet. */
export function exceeds(units: Unit[], measure: Measure, limit: number, risk: number) {
  const values = units.map((unit): Value => [unit.queue, measure(unit, unit.passes)]);
  const reach = reachOf(units, measure);
  const found = settle(values, limit, reach, risk);
  const graded = units.filter(({ queue }) => queue === "judge");
  const audited = graded.findIndex(({ reviewed }) => !reviewed);
  if (found === null || audited <= 0) return found;

  // A person's random sample corrects the judge's total.
  const judged = graded.map((unit) => measure(unit, unit.judged));
  const ruled = graded.slice(0, audited).map((unit) => measure(unit, unit.passes));
  const known = judged.filter(isKnown).map(([least]) => least);
  const errors = ruled.flatMap(([truth], at) => (isKnown(judged[at]!) ? truth - judged[at]![0] : []));
  if (sum(errors) === 0) return found;
  const others = values.filter(([queue]) => queue !== "judge");
  let estimate = (sum(known) / known.length + sum(errors) / errors.length) * graded.length;
  estimate += sum(others.map(([, [least, most]]) => least + most)) / 2;
  if (estimate > limit === found) return found;
  const predicted = known.length === graded.length ? known : graded.map(() => 0);
  const residuals = predicted.map((guess, at): Value => {
    const [least, most] = ruled[at] ?? [-reach, reach];
    return ["judge", [least - guess, most - guess]];
  });
  const widest = predicted.reduce((most, guess) => Math.max(most, Math.abs(guess)), 0);
  return settle([...others, ...residuals], limit - sum(predicted), reach + widest, risk);
}

/** The most that one queued unit can weigh, whatever its answers. */
function reachOf(units: Unit[], measure: Measure): number {
  let reach = 0;
  for (const unit of units.filter(({ queue }) => queue)) {
    const any: Span = [0, unit.size];
    reach = Math.max(reach, measure(unit, { baseline: any, candidate: any })[1]);
  }
  return reach;
}

function settle(values: Value[], limit: number, reach: number, risk: number): boolean | null {
  const least = sum(values.map(([, span]) => span[0]));
  const most = sum(values.map(([, span]) => span[1]));
  if (least > limit || most <= limit) return least > limit;
  for (const name of QUEUES) {
    const queue = values.filter(([within]) => within === name).map(([, span]) => span);
    const highs = queue.map((span) => span[1]);
    const lows = queue.map((span) => -span[0]);
    const seen = queue.findLastIndex(isKnown) + 1;
    if (fallsShort(highs, seen, limit + 1 - (most - sum(highs)), reach, risk)) return false;
    if (fallsShort(lows, seen, least + sum(lows) - limit, reach, risk)) return true;
  }
  return null;
}

/** Whether the first `seen` draws rule out that all of them add up to `claim` or more. */
function fallsShort(draws: number[], seen: number, claim: number, reach: number, risk: number) {
  let stakes = BETS.map(() => 1);
  for (const [place, draw] of draws.slice(0, seen).entries()) {
    const left = draws.length - place;
    const room = reach * left - claim;
    if (room < 0) return true;
    if (room > 0) {
      const odds = ((reach - draw) * left) / room;
      stakes = stakes.map((stake, which) => stake * (1 - BETS[which]! + BETS[which]! * odds));
      if (sum(stakes) * risk >= BETS.length) return true;
    }
    claim -= draw;
  }
  return false;
}
