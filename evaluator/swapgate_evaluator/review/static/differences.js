// Pointing out the few words in which two answers differ.

import { h } from "./dom.js";

const WORD = /([\p{L}\p{M}\p{N}_]+)/u;
const MOST_MARKED = 20_000; // characters

const wordsOf = ({ text, calls }) => new Set([text, ...calls].join(" ").split(WORD).filter((_, at) => at % 2));

/** A function that marks the words which only one answer has, or undefined if most are such. */
export function differences(left, right) {
  if (!left || !right) return undefined;
  const [ours, theirs] = [wordsOf(left), wordsOf(right)];
  const common = new Set([...ours].filter((word) => theirs.has(word)));
  if (2 * common.size < Math.max(ours.size, theirs.size)) return undefined;
  const mark = (piece, at) => (at % 2 && !common.has(piece) ? h("mark", piece) : piece);
  return (text) => (text.length > MOST_MARKED ? text : text.split(WORD).map(mark));
}
