// Screens are drawn by the server. This follows their links and forms, and keeps them fresh.
//
//   form[data-live]     is followed on each change     [data-load]      is replaced by that screen
//   form[data-action]   calls that action              [data-refresh]   redraws after so many ms
//   a[data-more]        adds the next page's rows      [data-continue]  does so unasked
//   [data-script]       starts that module

import { busy, fail, isPressed, say } from "./actions.js";
import { call, enter } from "./api.js";
import { $, fill, h, parse } from "./dom.js";

const TYPING_PAUSE = 250;
const RETRY_PAUSE = 2000;
let visit = new AbortController();
let typing, drawn;

function fetchScreen(address) {
  const { pathname, searchParams } = new URL(address, location.origin);
  return call("screen", { name: pathname.slice(1), query: Object.fromEntries(searchParams) });
}

export function go(address, { replace = false } = {}) {
  history.replaceState({ scroll: scrollY }, "");
  history[replace ? "replaceState" : "pushState"](replace ? history.state : null, "", address);
  return busy(show());
}

/** Ends the current screen's keys and timers. */
export const leave = () => visit.abort();

async function show({ quietly = false } = {}) {
  leave();
  const { signal } = (visit = new AbortController());
  const shown = await fetchScreen(location.href).catch((error) => {
    if (error.status === 0) throw error;
    return { title: "Cannot show this", error };
  });
  if (signal.aborted) return;
  if (shown.go) return go(shown.go, { replace: true });
  const content = shown.error ? problem(shown, quietly) : parse(shown.html);
  if (!quietly || (shown.html !== drawn && !isInUse())) {
    draw(content);
    drawn = shown.html;
  }
  document.title = `${shown.title} · swapgate`;
  for (const entry of $("menu").children) entry.ariaCurrent = entry.dataset.section === (shown.section ?? "") ? "page" : null;
  if (!quietly) scrollTo(0, history.state?.scroll ?? 0);
  await start(signal);
}

/** A redraw would now swallow a click, close a menu or empty a field. */
function isInUse() {
  const fields = [...$("screen").querySelectorAll("input")];
  return isPressed() || document.activeElement.matches("select") || fields.some((field) => field.value !== field.defaultValue);
}

/** A screen that was keeping itself fresh goes on trying, since the fault may pass. */
const problem = ({ title, error }, retry) =>
  h("section.card.welcome.fail", { "data-refresh": retry && RETRY_PAUSE }, h("h1", title), h("p", error.message));

/** What is being typed in a search box outlives the redraw that it caused. */
function draw(content) {
  const active = document.activeElement;
  const successor = active.matches("input[type=search]") && content.querySelector?.(`#${active.id}`);
  if (successor) successor.value = active.value;
  const caret = successor && [active.selectionStart, active.selectionEnd];
  fill("screen", content);
  if (successor) $(successor.id).setSelectionRange(...caret);
}

async function start(signal) {
  const find = (selector) => $("screen").querySelector(selector);
  for (const slot of $("screen").querySelectorAll("[data-load]")) {
    fetchScreen(slot.dataset.load).then(({ html }) => slot.replaceWith(parse(html)), (error) => slot.replaceWith(h("p.note", error.message)));
  }
  const pause = find("[data-refresh]")?.dataset.refresh;
  if (pause) setTimeout(() => signal.aborted || show({ quietly: true }).catch(fail), pause);
  const root = find("[data-script]");
  if (root) await (await import(`./${root.dataset.script}.js`)).start(root.dataset, signal);
  await continueSearch();
}

async function addRows(row, address) {
  const rows = parse((await fetchScreen(address)).html).getElementById("rows").children;
  if (!row.isConnected) return;
  row.replaceWith(...rows);
  await continueSearch();
}

async function continueSearch() {
  const row = $("screen").querySelector("[data-continue]");
  if (row) await addRows(row, row.dataset.continue);
}

function follow(form, options) {
  clearTimeout(typing);
  const given = [...new FormData(form)].filter(([, value]) => value);
  return go(`${form.getAttribute("action")}${given.length ? "?" : ""}${new URLSearchParams(given)}`, options);
}

async function send(form, submitter) {
  const problems = form.querySelector(".problem");
  try {
    const reply = await call(form.dataset.action, Object.fromEntries(new FormData(form, submitter)));
    problems?.replaceChildren();
    if (reply.said) say(reply.said);
    if (reply.go) await go(reply.go, { replace: reply.go === location.pathname + location.search });
  } catch (error) {
    if (!problems) throw error;
    problems.textContent = error.message;
  }
}

addEventListener("click", (event) => {
  if (event.button || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const inRow = !event.target.closest("input, button, label") && !String(getSelection());
  const link = event.target.closest("a") ?? (inRow && event.target.closest("tr")?.querySelector("a.whole"));
  const address = link ? link.getAttribute("href") : null;
  if (!address?.startsWith("/")) return;
  event.preventDefault();
  if (link.matches("[data-more]")) busy(addRows(link.closest("tr"), address));
  else go(address);
});

$("screen").addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.dataset.action) busy(send(event.target, event.submitter));
  else follow(event.target);
});

$("screen").addEventListener("input", ({ target: { form, type, id } }) => {
  if (!form?.matches("[data-live]")) return;
  clearTimeout(typing);
  if (type === "search") typing = setTimeout(search, TYPING_PAUSE, id, form.getAttribute("action"));
  else follow(form);
});

/** The answer to an earlier search may have redrawn the form since the last key. */
function search(id, action) {
  const form = $(id)?.form;
  if (location.pathname === action && form?.getAttribute("action") === action) follow(form, { replace: true });
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea") || !$("search")) return;
  event.preventDefault();
  $("search").select();
});

addEventListener("popstate", () => busy(show()));
history.scrollRestoration = "manual";
busy(enter().then(show, (error) => fill("screen", problem({ title: "Cannot open this", error }))));
