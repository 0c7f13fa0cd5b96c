/** Counting outcomes, with the undecided calls taken both ways, as `gate/tally.py` does. */

import type { Pairs } from "./paired.js";
import type { CaseResult, Result, Role } from "./receipt.js";

export const QUEUES = ["replay", "judge", "person"] as const;
export type Queue = (typeof QUEUES)[number] | null;

/** The least and the most that a count can be. They are equal once it is known. */
export type Span = readonly [least: number, most: number];
export type Passes = Record<Role, Span>;
export type Measure = (unit: Unit, passes: Passes) => Span;

/** What is drawn and gated as one: a conversation, or a case that stands alone. */
export interface Unit {
  template: string;
  size: number;
  queue: Queue;
  draw: number;
  passes: Passes;
  /** Before any person ruled. */
  judged: Passes;
  reviewed: boolean;
}

export function groupBy<T, K>(items: T[], key: (item: T, place: number) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const [place, item] of items.entries()) {
    const name = key(item, place);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** In the order of their draws. */
export function unitsOf(cases: CaseResult[]): Unit[] {
  const groups = groupBy(cases, ({ template, conversation }, place) =>
    conversation ? JSON.stringify([template, conversation]) : place,
  );
  return [...groups.values()].map(unit).sort((a, b) => a.draw - b.draw);
}

function unit(cases: CaseResult[]): Unit {
  const count = (verdictOf: (result: Result) => string): Passes => {
    const span = (role: Role): Span => {
      const verdicts = cases.map((each) => each[role] && verdictOf(each[role]));
      const passed = verdicts.filter((verdict) => verdict === "pass");
      return [passed.length, verdicts.filter((verdict) => verdict !== "fail").length];
    };
    return { baseline: span("baseline"), candidate: span("candidate") };
  };
  const results = (some: CaseResult[]) => some.flatMap((each) => [each.baseline, each.candidate]);
  const graded = results(cases.filter((each) => each.queue));
  return {
    template: cases[0]!.template,
    size: cases.length,
    queue: QUEUES.findLast((name) => cases.some((each) => each.queue === name)) ?? null,
    draw: cases[0]!.draw,
    passes: count((result) => result.verdict),
    judged: count((result) => result.overruled || result.verdict),
    reviewed:
      results(cases).some((result) => result?.overruled) &&
      graded.every((result) => result?.overruled || result?.broken),
  };
}

/** The cases that broke, less those that were fixed. */
export const caseDrop: Measure = (_, { baseline, candidate }) => [
  baseline[0] - candidate[1],
  baseline[1] - candidate[0],
];

/** 1 if only the baseline passes the whole unit, and -1 if only the candidate does. */
export const unitDrop: Measure = ({ size }, { baseline, candidate }) => [
  Number(baseline[0] === size) - Number(candidate[1] === size),
  Number(baseline[1] === size) - Number(candidate[0] === size),
];

export const misses: Measure = ({ size }, { candidate }) => [
  size - candidate[1],
  size - candidate[0],
];

/** Count as if the undecided calls of the favoured model passed, and the other's failed. */
export function read(units: Unit[], favour: Role): Pairs {
  const drops = units.map((each) => unitDrop(each, each.passes)[favour === "baseline" ? 1 : 0]);
  const count = (value: number) => drops.filter((drop) => drop === value).length;
  return { cases: units.length, broke: count(1), fixed: count(-1) };
}

export function isDecided(result: Result | null): boolean {
  return result?.verdict === "pass" || result?.verdict === "fail";
}
