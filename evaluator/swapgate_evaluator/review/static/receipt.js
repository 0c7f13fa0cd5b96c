// The page for a receipt: one case at a time, two answers, four possible rulings.

import { call, enter } from "./api.js";
import { answer, request, turn } from "./conversation.js";
import { differences } from "./differences.js";
import { $, bar, button, counted, fill, h, number, tag } from "./dom.js";
import { act, askName, bindKeys, end, say } from "./shell.js";

const RULINGS = [
  ["Only A passes", ["pass", "fail"]],
  ["Only B passes", ["fail", "pass"]],
  ["Both pass", ["pass", "pass"]],
  ["Both fail", ["fail", "fail"]],
];
const TONES = { pass: "pass", fail: "fail", inconclusive: "warn" };

let view;
const past = [];

/** An answer that is missing cannot pass. */
const possible = (verdicts) => verdicts.every((verdict, side) => verdict === "fail" || view.answers[side]);
const chosen = () => (view.verdicts.some(Boolean) ? view.verdicts.map((verdict) => verdict ?? "fail") : null);

function side(shown, index) {
  const [name, verdict] = [`Answer ${"AB"[index]}`, view.verdicts[index]];
  return h(`section.card.side.${verdict ?? "plain"}`, { "aria-label": name },
    h("div.heading", h("h3", name), verdict && tag(`You ruled: ${verdict}`, verdict)),
    shown ? answer(shown, differences(...view.answers)) : h("p.soft", "No answer was kept, so there is nothing to rule on."));
}

function show(next) {
  view = next;
  const place = `Case ${number(view.at + 1)} of ${number(view.total)}`;
  document.title = `${view.suite} · swapgate review`;
  fill("title", view.suite);
  fill("position", place);
  fill("tools",
    bar(view.ruled / view.total), h("span.saved", `${number(view.ruled)} of ${number(view.total)} ruled`),
    button("Undo", "u", undo, { disabled: !past.length }),
    button("Issue receipt", "i", issue, { class: "primary", disabled: !view.ruled }));
  fill("case",
    h("div.heading",
      h("div", h("h2", `${place} `, view.must_pass && tag("★ Must pass", "accent")), h("p.soft", { dir: "auto" }, view.template)),
      button("Previous", "p", step(-1), { disabled: !view.at }),
      button("Next", "n", step(1), { disabled: view.at + 1 === view.total })),
    h("section.card", { "aria-label": "Request" },
      request(view.request),
      view.rubric && turn("rubric", h("div.text.soft", view.rubric)),
      !view.whole && h("small", "A receipt keeps only the end of the last message. Add --suite to see the whole request.")),
    h("div.sides", view.answers.map(side)));
  fill("rulings", RULINGS.map(([label, verdicts], index) =>
    button(label, `${index + 1}`, rule(verdicts), { disabled: !possible(verdicts), "aria-pressed": `${chosen()}` === `${verdicts}` })));
  $("case").scrollTop = 0;
}

const step = (by) => () => act(async () => show(await call("view", { at: view.at + by })));
const nextOpen = () => act(async () => show(await call("view", { at: view.at + 1, skip_ruled: true })));

const rule = (verdicts) => () => act(async () => {
  if (verdicts && !possible(verdicts)) return;
  const next = await call("rule", { at: view.at, verdicts });
  const finished = next.ruled === next.total && view.ruled < view.total;
  past.push({ at: view.at, verdicts: chosen() });
  show(next);
  if (finished) say("Every case is ruled.", "plain", button("Issue receipt", "i", issue, { id: null }));
});

const undo = () => act(async () => {
  if (!past.length) return;
  await call("rule", past.at(-1));
  show(await call("view", { at: past.pop().at }));
});

const issue = () => act(() => {
  if (!view.ruled) return say("Rule on at least one case first.");
  const left = view.total - view.ruled;
  const facts = [
    h("p", `It records your rulings on ${counted(view.ruled, "case")}, links the old receipt, and decides again under the same thresholds.`),
    left && h("p.notice.warn", `${counted(left, "case")} without a ruling will stay as the judge left ${left === 1 ? "it" : "them"}.`),
  ];
  askName("Issue a new receipt", facts, "Sign and issue", async (by) => {
    const { verdict, id } = await call("issue", { by });
    end(`New verdict: ${verdict}`, `Receipt ${id} is signed, and its summary is in the terminal. You can close this tab.`, TONES[verdict]);
  });
});

bindKeys([
  ["rule and move on", ["1–4"], Object.fromEntries(RULINGS.map(([, verdicts], index) => [index + 1, rule(verdicts)]))],
  ["clear ruling", ["x"], { x: rule(null) }],
  ["next, previous", ["n", "p"], { n: step(1), p: step(-1), j: step(1), k: step(-1), ArrowRight: step(1), ArrowLeft: step(-1) }],
  ["next without a ruling", ["o"], { o: nextOpen }],
  ["undo", ["u"], { u: undo, z: undo }],
  ["issue receipt", ["i"], { i: issue }],
]);

act(() => enter(async () => show(await call("view", { skip_ruled: true }))));
