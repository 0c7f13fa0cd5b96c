// The blind review of a run: one case at a time, two answers, four possible rulings.

import { act, fail, say } from "./actions.js";
import { call } from "./api.js";
import { askName } from "./dialog.js";
import { $, bar, button, counted, ending, fill, h, number, parse, tag, turn } from "./dom.js";
import { bindKeys } from "./keys.js";
import { go, leave } from "./router.js";

const RULINGS = [
  ["Only A passes", ["pass", "fail"]],
  ["Only B passes", ["fail", "pass"]],
  ["Both pass", ["pass", "pass"]],
  ["Both fail", ["fail", "fail"]],
];
const FEWEST_COMPARED = 10; // with fewer, the agreement would give single verdicts of the judge away
const OUTLOOK_PAUSE = 300;
let run, visit, view, past, forecasting, outdated;

const review = (action, body) => call(`review.${action}`, { run, ...body });

/** An answer that is missing cannot pass. */
const possible = (verdicts) => verdicts.every((verdict, side) => verdict === "fail" || view.answers[side]);
const chosen = () => (view.verdicts.some(Boolean) ? view.verdicts.map((verdict) => verdict ?? "fail") : null);

function side(html, index) {
  const [name, verdict] = [`Answer ${"AB"[index]}`, view.verdicts[index]];
  return h(`section.card.side.${verdict ?? "plain"}`, { "aria-label": name },
    h("div.heading", h("h3", name), verdict && tag(`You ruled: ${verdict}`, verdict)),
    html ? parse(html) : h("p.soft", "No answer was kept, so there is nothing to rule on."));
}

function reference(at) {
  const ontoggle = ({ target }) => target.children[1] || review("reference", { at }).then((html) => target.append(parse(html)), fail);
  return h("details.more", { ontoggle }, h("summary", "Show the reference: what production answered. It may resemble one of the two."));
}

function show(next) {
  if (visit.aborted) return;
  view = next;
  const place = `Case ${number(view.at + 1)} of ${number(view.total)}`;
  history.replaceState(history.state, "", `/review?${new URLSearchParams({ run, at: view.at + 1 })}`);
  fill("position", place);
  fill("tools",
    bar(view.ruled / view.total), h("span.soft", `${number(view.ruled)} of ${number(view.total)} ruled`),
    button("Undo", "u", undo, { disabled: !past.length }),
    button("Issue receipt", "i", issue, { class: "primary", disabled: !view.ruled }));
  fill("case",
    h("div.heading",
      h("div", h("h2", `${place} `, view.must_pass && tag("★ Must pass", "accent")), h("small", { dir: "auto" }, view.template)),
      button("Previous", "p", step(-1), { "data-repeats": true, disabled: !view.at }),
      button("Next", "n", step(1), { "data-repeats": true, disabled: view.at + 1 === view.total })),
    h("section.card", { "aria-label": "Request" },
      parse(view.request),
      view.rubric && turn("rubric", view.rubric),
      view.has_reference && reference(view.at),
      !view.whole && h("p.note", "A receipt keeps only part of a request. Give swapgate review the suite with --suite to see all of it.")),
    h("div.pair.sides", view.answers.map(side)));
  fill("rulings", RULINGS.map(([label, verdicts], index) =>
    button(label, `${index + 1}`, rule(verdicts), { "data-once": true, disabled: !possible(verdicts), "aria-pressed": `${chosen()}` === `${verdicts}` })));
  if ($("case").getBoundingClientRect().top < 0) $("case").scrollIntoView();
}

function forecast({ more, agreed, judged }, fewest = FEWEST_COMPARED) {
  const need = more ? `About ${counted(more, "more ruling")} should give a verdict${view.ruled ? ", if they go as these did" : ""}.`
    : more === 0 ? "No more rulings are needed for a verdict." : "";
  return [need, judged >= fewest && ` The judge and the reviewers agree on ${number(agreed)} of ${counted(judged, "answer")}.`];
}

/** It can take a moment on a large run, so rulings do not wait for it. */
async function updateOutlook() {
  outdated = true;
  if (forecasting) return;
  try {
    for (forecasting = true; outdated && !visit.aborted; ) {
      outdated = false;
      fill("outlook", forecast(await call("outlook", { run })));
      await new Promise((resume) => setTimeout(resume, OUTLOOK_PAUSE));
    }
  } catch (error) {
    if (!visit.aborted) fail(error);
  } finally {
    forecasting = false;
  }
}

const step = (by) => () => act(async () => show(await review("view", { at: view.at + by })));
const nextOpen = () => act(async () => show(await review("view", { at: view.at + 1, skip_ruled: true })));

const rule = (verdicts) => () => act(async () => {
  if (verdicts && !possible(verdicts)) return;
  const next = await review("rule", { at: view.at, verdicts });
  const finished = next.ruled === next.total && view.ruled < view.total;
  past.push({ at: view.at, verdicts: chosen() });
  show(next);
  updateOutlook();
  if (finished) say("Every case is ruled.", "plain", button("Issue receipt", "i", issue, { id: null }));
});

const undo = () => act(async () => {
  if (!past.length) return;
  await review("rule", past.at(-1));
  show(await review("view", { at: past.pop().at }));
  updateOutlook();
});

const issue = () => act(async () => {
  if (!view.ruled) return say("Rule on at least one case first.");
  const outlook = h("p.note");
  call("outlook", { run }).then((found) => outlook.append(...forecast(found, 1).filter(Boolean)), () => {});
  const facts = [
    h("p", `It records your rulings on ${counted(view.ruled, "case")} beside any earlier ones, and decides again under the same thresholds.`),
    outlook,
  ];
  await askName("Issue a new receipt", facts, "Sign and issue", async (by) => {
    const { verdict, id, ended } = await review("issue", { by });
    if (!ended) return go(`/run?id=${id}`);
    leave();
    ending(`New verdict: ${verdict}`, `Receipt ${id} is signed, and its summary is in the terminal. You can close this tab.`, verdict);
  });
});

const KEYS = [
  ["rule and move on", ["1–4"], Object.fromEntries(RULINGS.map(([, verdicts], index) => [index + 1, rule(verdicts)]))],
  ["clear ruling", ["x"], { x: rule(null) }],
  ["next, previous", ["n", "p"], { n: step(1), p: step(-1), j: step(1), k: step(-1), ArrowRight: step(1), ArrowLeft: step(-1) }],
  ["next without a ruling", ["o"], { o: nextOpen }],
  ["undo", ["u"], { u: undo, z: undo }],
  ["issue receipt", ["i"], { i: issue }],
];

export async function start(given, signal) {
  const query = new URLSearchParams(location.search);
  const at = query.get("run") === given.run && parseInt(query.get("at"));
  [run, visit, past] = [given.run, signal, []];
  show(await review("view", at ? { at: at - 1 } : { skip_ruled: true }));
  bindKeys(KEYS, signal);
  updateOutlook();
}
