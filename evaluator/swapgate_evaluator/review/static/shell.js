// What both pages have: a queue of actions, keys, messages, dialogs and a last screen.

import { $, button, fill, h, kbd } from "./dom.js";

const NAME = "swapgate-reviewer";
let queue = Promise.resolve();
let ended = false;
let waiting = 0;
let fading;

/** Actions run in turn, so a quick key press acts on what the one before it brought up. */
export function act(action) {
  waiting += 1;
  document.body.ariaBusy = true;
  queue = queue
    .then(() => ended || action())
    .catch(fail)
    .finally(() => (document.body.ariaBusy = --waiting > 0));
  return queue;
}

export function fail(error) {
  if (error.status === undefined) reportError(error);
  else if (error.status === 0 || error.status === 401) end("No review is open here", error.message);
  else say(error.message, "fail");
}

export function say(text, tone = "plain", ...extra) {
  fill("toast", h(`div.${tone}`, h("span", text), extra));
  clearTimeout(fading);
  fading = setTimeout(() => ended || fill("toast"), 6000);
}

export const hasEnded = () => ended;

export function end(title, text, tone = "plain") {
  if (ended) return;
  ended = true;
  const heading = h("h1", { tabindex: -1 }, title);
  document.body.replaceChildren(h(`main.ending.${tone}`, heading, h("p", text)));
  heading.focus();
}

/** `groups` are [what the footer says, the keys it shows, {key: action}]. */
export function bindKeys(groups) {
  const actions = Object.assign({}, ...groups.map(([, , bound]) => bound));
  fill("keys", groups.map(([label, keys]) => label && h("li", keys.map((key) => h("kbd", key)), label)));
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (ended || typing || document.querySelector("dialog")) return;
    if (event.altKey || ((event.ctrlKey || event.metaKey) && !"sz".includes(event.key))) return;
    // With Caps Lock on, x must not drop a whole cluster.
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
    if (!actions[key]) return;
    event.preventDefault();
    if (!event.repeat || (/^([jknp]|Arrow.*)$/.test(key) && !waiting)) actions[key]();
  });
}

/** A modal form. It stays open, and shows why, if `submit` is refused. */
export function ask(title, content, label, submit) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", label, kbd("Ctrl ↵"));
  const cancel = button("Cancel", "Esc", close, { "aria-keyshortcuts": "Escape" });
  const form = h("form", { onsubmit }, h("h2", { id: "asked" }, title), content, problem, h("div.actions", cancel, confirm));
  const dialog = h("dialog", { "aria-labelledby": "asked", onclose: close }, form);
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  document.body.append(dialog);
  dialog.showModal();

  function close() {
    dialog.close();
    dialog.remove();
  }

  function onsubmit(event) {
    event.preventDefault();
    if (confirm.disabled) return;
    confirm.disabled = true;
    act(async () => {
      try {
        await submit();
        close();
      } catch (error) {
        problem.textContent = error.message;
        confirm.disabled = false;
      }
    });
  }
}

export function askName(title, facts, label, submit) {
  const name = h("input", { required: true, autofocus: true, autocomplete: "name", value: localStorage.getItem(NAME) });
  ask(title, [facts, h("label.field", h("span", "Your name"), name)], label, () => {
    localStorage.setItem(NAME, name.value);
    return submit(name.value);
  });
}
