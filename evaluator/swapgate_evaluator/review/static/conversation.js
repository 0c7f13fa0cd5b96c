// Requests and answers.

import { counted, h } from "./dom.js";

const FOLDED = 240;

/** `mark` may wrap parts of a text in elements. */
export function answer({ text, calls }, mark = String) {
  const block = (spec, part) => h(spec, { dir: "auto", tabindex: part.length > FOLDED ? 0 : null }, mark(part));
  if (!text.trim() && !calls.length) return h("p.soft", "Empty");
  const style = /^\s*([{[]|```)/.test(text) ? "div.text.code" : "div.text";
  return [text && block(style, text), calls.map((call) => block("div.text.code", call))];
}

export const turn = (role, content, tone = "plain") => h(`div.turn.${tone}`, h("span.role", role), h("div", content));

const folded = (summary, content) => h("details", h("summary", summary), content);

/** Long messages are folded, so that the last one of the case's own and its answer stay in sight. */
export function request({ messages, tools = [] }) {
  const last = messages.findLastIndex((message) => message.role !== "shared");
  const turns = messages.map((message, index) => {
    const long = index !== last && message.text.length > FOLDED;
    return turn(message.role, long ? folded(message.text.slice(0, FOLDED), answer(message)) : answer(message));
  });
  const offered = folded(`${counted(tools.length, "tool")} offered`, answer({ text: "", calls: tools }));
  return [tools.length && turn("tools", offered), turns];
}
