// The screen for a suite: where the person is, and what each key does.

import { act, fail, isPressed, say } from "./actions.js";
import { call } from "./api.js";
import { editCheck } from "./check-form.js";
import { ask, askName } from "./dialog.js";
import { $, button, counted, ending, fill, h, number, tag } from "./dom.js";
import { bindKeys } from "./keys.js";
import { leave } from "./router.js";
import { clusterList, clusterPanel } from "./suite-panels.js";

const STATUS_PAUSE = 700;
const MOST_CONCERNS = 8;
let file, visit, cursor, view, kinds, drawnStatus, picked;

const suite = (action, body) => call(`suite.${action}`, { file, ...body });
const place = () => ({ revision: view.status.revision, cluster: view.cluster.index, cursor });

function show(next) {
  if (visit.aborted) return;
  const moved = next.cluster?.id !== view?.cluster?.id;
  view = next;
  cursor = { ...(next.cursor ?? cursor), cluster: null, rank: view.clusters.at, case: view.cluster?.cases.at ?? 0 };
  picked = moved ? 0 : Math.max(Math.min(picked, (view.cluster?.checks.length ?? 0) - 1), 0);
  if (next.cursor || document.activeElement !== $("search")) $("search").value = cursor.search;
  $("weak").checked = cursor.weak_only;
  const { clusters, cases, must_pass, weak } = view.totals;
  fill("title", view.name);
  fill("totals", `${counted(clusters, "cluster")} · ${counted(cases, "case")} · ${number(must_pass)} must-pass. ${view.coverage}`);
  fill("weak-count", number(weak));
  showClusters();
  fill("cluster", clusterPanel(view.cluster, picked, on));
  showStatus(view.status);
  showPlace();
  if (next.said) say(next.said, "plain", view.status.can_undo && !next.cursor && button("Undo", "u", on.undo, { id: null }));
}

/** Only the list scrolls. `scrollIntoView` would move the page too, where the list is above it. */
function showClusters() {
  const before = $("list").scrollTop;
  fill("list", clusterList(view, on));
  const [list, row] = [$("list"), $(`clusters-${cursor.rank}`)];
  if (row) list.scrollTop = Math.min(Math.max(before, row.offsetTop + row.offsetHeight - list.clientHeight), row.offsetTop);
}

function showPlace() {
  const query = { file, cluster: view.cluster?.id, case: cursor.case && cursor.case + 1, q: cursor.search, weak: cursor.weak_only };
  history.replaceState(history.state, "", `/suite?${new URLSearchParams(Object.entries(query).filter(([, value]) => value))}`);
  if (view.cluster) fill("position", `${view.cluster.name}, case ${cursor.case + 1} of ${view.cluster.cases.total}`);
}

function showStatus(status) {
  if (drawnStatus === (drawnStatus = JSON.stringify(status))) return;
  const saved = status.save_error || status.changed_on_disk ? "Not saved" : status.unsaved ? "Saving…" : "Saved";
  fill("tools",
    status.approved_by ? tag(`Approved by ${status.approved_by}`, "pass") : tag("Pending approval", "warn"),
    h("span.soft", { id: "saved" }, saved),
    button("Undo", "u", on.undo, { disabled: !status.can_undo }),
    status.approved_by
      ? h("a.button.primary", { href: `/new-run?${new URLSearchParams({ suite: file })}` }, "Start a run")
      : button("Approve", "a", on.approve, { class: "primary" }));
  const change = status.deleted ? "has been deleted." : "has changed on disk, and was left as it is.";
  fill("banner",
    status.changed_on_disk && h("p.notice.warn.heading",
      h("span", `${status.path} ${change}`, status.copy && ` Your edits are in ${status.copy}.`),
      status.deleted ? button("Write it again", "l", on.restore) : button("Load it", "l", on.reload)),
    status.save_error && h("p.notice.fail.heading", h("span", `Your edits are not saved: ${status.save_error}.`), button("Try again", "s", on.save)));
}

const look = async (change = {}) => show(await suite("view", { cursor: (cursor = { ...cursor, ...change }) }));

async function edit(action, body) {
  if (cursor.weak_only) cursor.edited = [...new Set([...cursor.edited, view.cluster.id])];
  show(await suite(action, { place: place(), ...body }));
}

/** An action that needs a cluster, or a part of one, does nothing where there is none. */
const within = (part, action) => (...given) => act(() => view?.cluster && part(view.cluster) && action(...given));
const inCluster = (action) => within(Boolean, action);
const inCase = (action) => within((cluster) => cluster.case, () => action(view.cluster.case.index));
const inCheck = (action) => within((cluster) => cluster.checks.length, (index = picked) => action(index));
const dialogId = (what) => JSON.stringify([file, view.cluster.id, what]);

async function openCheck(index) {
  kinds ??= await suite("kinds");
  const [at, check] = [place(), view.cluster.checks[index]];
  if (check && !kinds[check.fields.check]) return say("This kind of check is no longer used. It can only be dropped.");
  await editCheck(kinds, check?.fields, {
    id: dialogId(check?.claim ?? "new check"),
    measure: (fields) => suite("try-check", { place: at, fields }),
    save: (fields) => edit("put-check", { place: at, fields, index }),
  });
}

function openRubric() {
  const [at, text] = [place(), h("textarea", { rows: 8 }, view.cluster.rubric)];
  const content = h("label.field", h("span", "Rubric"), text, h("small", "What a good answer does, in words. A judge model and a reviewer read it."));
  return ask({ id: dialogId("rubric"), title: "The judge's rubric", content, label: "Keep", submit: () => edit("put-rubric", { place: at, text: text.value }) });
}

async function openApproval() {
  const { status: { revision, path }, totals } = view;
  const concerns = await suite("concerns");
  const facts = [
    h("p", `${counted(totals.cases, "case")} in ${counted(totals.clusters, "cluster")}, ${number(totals.must_pass)} must-pass. ${view.coverage}`),
    concerns.slice(0, MOST_CONCERNS).map((concern) => h("p.notice.warn", concern)),
    concerns.length > MOST_CONCERNS && h("p.soft", `And ${number(concerns.length - MOST_CONCERNS)} more.`),
  ];
  await askName(`Approve ${view.name}`, facts, concerns.length ? "Approve anyway" : "Approve", async (by) => {
    const approval = await suite("approve", { revision, by });
    if (!approval.ended) return look();
    leave();
    ending(`Approved by ${approval.by}`, `${path} is ready for swapgate compare. You can close this tab.`, "pass");
  });
}

const on = {
  goToCluster: (rank) => act(() => look({ rank, case: 0 })),
  goToCase: (at) => act(() => look({ case: at })),
  pickCheck: (index) => within((cluster) => cluster.checks[index] && index !== picked, () => {
    picked = index;
    fill("cluster", clusterPanel(view.cluster, picked, on));
  })(),
  markCluster: inCluster(() => edit("toggle-must-pass")),
  dropCluster: inCluster(() => edit("drop", { what: "cluster" }).then(() => cursor.case && look({ case: 0 }))),
  markCase: inCase((index) => edit("toggle-must-pass", { index })),
  dropCase: inCase((index) => edit("drop", { what: "case", index })),
  addCheck: inCluster(() => openCheck()),
  editCheck: inCheck(openCheck),
  dropCheck: inCheck((index) => edit("drop", { what: "check", index })),
  editRubric: inCluster(openRubric),
  undo: () => act(async () => show(await suite("undo", { revision: view.status.revision }))),
  save: () => act(async () => showStatus(await suite("save"))),
  reload: () => act(async () => show(await suite("reload", { cursor }))),
  restore: () => act(async () => show(await suite("restore", { cursor }))),
  approve: () => act(openApproval),
};

const reveal = (id) => $(id)?.scrollIntoView({ block: "nearest" });
const stepCluster = (by) => () => act(() => look({ rank: cursor.rank + by, case: 0 }).then(() => reveal("cluster-name")));
const stepCase = (by) => () => act(() => look({ case: cursor.case + by }).then(() => reveal(`cases-${cursor.case}`)));
const filter = (change) => act(() => look({ ...change, rank: 0, case: 0, edited: [] }));
const pick = (index) => () => on.pickCheck(index).then(() => reveal(`edit-${index}`));

const KEYS = [
  ["cluster", ["j", "k"], { j: stepCluster(1), k: stepCluster(-1) }],
  ["case", ["n", "p"], { n: stepCase(1), p: stepCase(-1), ArrowRight: stepCase(1), ArrowLeft: stepCase(-1) }],
  ["must pass", ["m"], { m: on.markCase, M: on.markCluster }],
  ["drop case", ["x"], { x: on.dropCase, X: on.dropCluster }],
  ["pick check", ["1–9"], Object.fromEntries([..."123456789"].map((key) => [key, pick(key - 1)]))],
  ["edit, drop, add check", ["e", "d", "c"], { e: on.editCheck, d: on.dropCheck, c: on.addCheck }],
  ["weak only", ["w"], { w: () => $("weak").click() }],
  ["search", ["/"], {}],
  ["undo", ["u"], { u: on.undo, z: on.undo }],
  ["approve", ["a"], { a: on.approve, s: on.save, r: on.editRubric, l: () => $("key-l")?.click() }],
];

/** Follow saves, changes on disk and edits in other tabs. */
async function followStatus(signal) {
  while (!signal.aborted) {
    const status = await suite("status").catch(() => null);
    if (signal.aborted) return;
    if (status?.revision > view.status.revision) await act(() => status.revision > view.status.revision && look());
    else if (status?.revision === view.status.revision && !isPressed()) showStatus(status);
    await new Promise((resume) => setTimeout(resume, STATUS_PAUSE));
  }
}

export async function start(given, signal) {
  const query = new URLSearchParams(location.search);
  [file, visit, view, drawnStatus, picked] = [given.file, signal, null, null, 0];
  cursor = { cluster: query.get("cluster"), case: (parseInt(query.get("case")) || 1) - 1, search: query.get("q") ?? "", weak_only: query.has("weak"), edited: [] };
  $("search").oninput = () => filter({ search: $("search").value });
  $("search").onkeydown = ({ key, target }) => void (["Enter", "Escape"].includes(key) && target.blur());
  $("weak").onchange = () => filter({ weak_only: $("weak").checked });
  await look();
  bindKeys(KEYS, signal);
  followStatus(signal).catch(fail);
}
