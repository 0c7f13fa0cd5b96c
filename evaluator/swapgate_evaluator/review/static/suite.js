// The page for a suite: where the person is, and what each key does.

import { call, enter } from "./api.js";
import { editCheck } from "./check-form.js";
import { $, button, counted, fill, h, number, tag } from "./dom.js";
import { act, ask, askName, bindKeys, end, fail, hasEnded, say } from "./shell.js";
import { clusterList, clusterPanel } from "./suite-panels.js";

let cursor = history.state ?? { rank: 0, case: 0, search: "", weak_only: false, edited: [] };
let view, kinds, drawnStatus;
let selected = 0;

const place = () => ({ revision: view.status.revision, cluster: view.cluster.index, cursor });

function show(next) {
  const moved = next.cluster?.id !== view?.cluster?.id;
  const otherCase = next.cluster?.case?.id !== view?.cluster?.case?.id;
  view = next;
  cursor = { ...(next.cursor ?? cursor), rank: view.clusters.at, case: view.cluster?.cases.at ?? 0 };
  selected = moved ? 0 : Math.max(Math.min(selected, (view.cluster?.checks.length ?? 0) - 1), 0);
  if (next.cursor || document.activeElement !== $("search")) $("search").value = cursor.search;
  $("weak").checked = cursor.weak_only;
  document.title = `${view.name} · swapgate review`;
  const { clusters, cases, must_pass, weak } = view.totals;
  fill("title", view.name);
  fill("totals", `${counted(clusters, "cluster")} · ${counted(cases, "case")} · ${number(must_pass)} must-pass. ${view.coverage}`);
  fill("weak-count", number(weak));
  fill("list", clusterList(view, on));
  fill("cluster", clusterPanel(view.cluster, selected, on));
  showStatus(view.status);
  $(`clusters-${cursor.rank}`)?.scrollIntoView({ block: "nearest" });
  if (moved) $("cluster").scrollTop = 0;
  else if (otherCase) $("examples")?.scrollIntoView({ block: "nearest" });
  if (view.cluster) fill("position", `${view.cluster.name}, case ${cursor.case + 1} of ${view.cluster.size}`);
  if (next.said) say(next.said, "plain", view.status.can_undo && !next.cursor && button("Undo", "u", on.undo, { id: null }));
}

function showStatus(status) {
  if (drawnStatus === (drawnStatus = JSON.stringify(status))) return;
  const saved = status.save_error ? "Not saved" : status.unsaved ? "Saving…" : "Saved";
  fill("tools",
    status.approved_by ? tag(`Approved by ${status.approved_by}`, "pass") : tag("Pending approval", "warn"),
    h("span.saved", saved),
    button("Undo", "u", on.undo, { disabled: !status.can_undo }),
    button("Save", "s", on.save),
    button("Approve", "a", on.approve, { class: "primary" }));
  const kept = status.copy && ` Your latest edits are in ${status.copy}.`;
  fill("banner",
    status.changed_on_disk && h("p.notice.warn", h("span", `${status.path} has changed on disk, and was left as it is.`, kept), button("Load it", "l", on.reload)),
    status.save_error && h("p.notice.fail", `Your edits are not saved: ${status.save_error}. Fix that, then save.`));
}

const look = async (change = {}) => show(await call("view", { cursor: (cursor = { ...cursor, ...change }) }));

async function edit(action, body) {
  if (cursor.weak_only) cursor.edited = [...new Set([...cursor.edited, view.cluster.id])];
  show(await call(action, { place: place(), ...body }));
}

/** An action that needs a cluster, or a part of one, does nothing where there is none. */
const within = (part, action) => (...given) => act(() => view?.cluster && part(view.cluster) && action(...given));
const inCluster = (action) => within(Boolean, action);
const inCase = (action) => within((cluster) => cluster.case, action);
const inCheck = (action) => within((cluster) => cluster.checks.length, (index = selected) => action(index));

async function openCheck(index) {
  kinds ??= await call("kinds");
  const at = place();
  editCheck(kinds, view.cluster.checks[index]?.fields, {
    measure: (fields) => call("try_check", { place: at, fields }),
    save: (fields) => edit("put_check", { place: at, fields, index }),
  });
}

function openRubric() {
  const [at, text] = [place(), h("textarea", { rows: 8 }, view.cluster.rubric)];
  const field = h("label.field", h("span", "Rubric"), text, h("small", "Only an LLM judge reads this."));
  ask("The judge's rubric", field, "Keep", () => edit("put_rubric", { place: at, text: text.value }));
}

function openApproval() {
  const { status: { revision, path }, totals } = view;
  const facts = [
    h("p", `${counted(totals.cases, "case")} in ${counted(totals.clusters, "cluster")}, ${number(totals.must_pass)} must-pass. ${view.coverage}`),
    totals.weak && h("p.notice.warn", `${counted(totals.weak, "cluster")} with a weak rubric could let a worse model through.`),
  ];
  askName(`Approve ${view.name}`, facts, "Approve", async (by) => {
    const approval = await call("approve", { revision, by });
    end(`Approved by ${approval.by}`, `${path} is ready for swapgate compare. You can close this tab.`, "pass");
  });
}

const on = {
  goToCluster: (rank) => act(() => look({ rank, case: 0 })),
  goToCase: (at) => act(() => look({ case: at })),
  markCluster: inCluster(() => edit("toggle_must_pass")),
  dropCluster: inCluster(() => edit("drop", { what: "cluster" }).then(() => cursor.case && look({ case: 0 }))),
  markCase: inCase(() => edit("toggle_must_pass", { index: cursor.case })),
  dropCase: inCase(() => edit("drop", { what: "case", index: cursor.case })),
  addCheck: inCluster(() => openCheck()),
  editCheck: inCheck(openCheck),
  dropCheck: inCheck((index) => edit("drop", { what: "check", index })),
  editRubric: inCluster(openRubric),
  undo: () => act(async () => show(await call("undo", { revision: view.status.revision }))),
  save: () => act(async () => showStatus(await call("save"))),
  reload: () => act(async () => show(await call("reload", { cursor }))),
  approve: () => act(openApproval),
};

const stepCluster = (by) => () => act(() => look({ rank: cursor.rank + by, case: 0 }));
const stepCase = (by) => () => act(() => look({ case: cursor.case + by }));
const filter = (change) => act(() => look({ ...change, rank: 0, case: 0, edited: [] }));
const pick = (index) => within((cluster) => cluster.checks[index], () => {
  selected = index;
  fill("cluster", clusterPanel(view.cluster, selected, on));
  $(`edit-${index}`).scrollIntoView({ block: "nearest" });
});

bindKeys([
  ["cluster", ["j", "k"], { j: stepCluster(1), k: stepCluster(-1) }],
  ["case", ["n", "p"], { n: stepCase(1), p: stepCase(-1), ArrowRight: stepCase(1), ArrowLeft: stepCase(-1) }],
  ["must pass", ["m"], { m: on.markCase, M: on.markCluster }],
  ["drop case", ["x"], { x: on.dropCase, X: on.dropCluster }],
  ["pick check", ["1–9"], Object.fromEntries([..."123456789"].map((key) => [key, pick(key - 1)]))],
  ["edit, drop, add check", ["e", "d", "c"], { e: on.editCheck, d: on.dropCheck, c: on.addCheck }],
  ["weak only", ["w"], { w: () => $("weak").click() }],
  ["search", ["/"], { "/": () => $("search").select() }],
  ["undo", ["u"], { u: on.undo, z: on.undo }],
  ["approve", ["a"], { a: on.approve, s: on.save, r: on.editRubric, l: () => $("key-l")?.click() }],
]);
$("search").oninput = () => filter({ search: $("search").value });
$("search").onkeydown = ({ key, target }) => void (["Enter", "Escape"].includes(key) && target.blur());
$("weak").onchange = () => filter({ weak_only: $("weak").checked });
addEventListener("beforeunload", () => history.replaceState(cursor, ""));

/** Follow saves, changes on disk and edits in other tabs. */
async function watch() {
  const status = await call("status").catch((error) => void act(() => fail(error)));
  if (hasEnded()) return;
  if (status?.revision > view.status.revision) await act(() => status.revision > view.status.revision && look());
  else if (status?.revision === view.status.revision) showStatus(status);
  setTimeout(watch, 700);
}

await act(() => enter(look));
if (view) watch();
