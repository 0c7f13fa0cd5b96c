// Modal forms. What is typed in one is kept until it is submitted or discarded.

import { act, busy } from "./actions.js";
import { call } from "./api.js";
import { button, h, kbd } from "./dom.js";

const NAME = "swapgate-reviewer";
const unsent = new Map();
let sending = Promise.resolve();

const inputsOf = (form) => [...form.querySelectorAll("input, textarea, select")];
const valueKey = (input) => (input.type === "checkbox" ? "checked" : "value");

function keep(dialog, values) {
  unsent.set(dialog, values);
  sending = busy(sending.then(async () => {
    if (unsent.get(dialog) !== values) return;
    await call("keep-typed", { dialog, values });
    if (unsent.get(dialog) === values) unsent.delete(dialog);
  }));
}

/** One at a time, since a choice can change which inputs follow it. */
function restore(form, values) {
  values.forEach((value, at) => {
    const input = inputsOf(form)[at];
    if (!input || input[valueKey(input)] === value) return;
    input[valueKey(input)] = value;
    for (const type of ["change", "input"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  });
}

/** It stays open, and shows why, if `submit` is refused. `id` names it for keeping what is typed. */
export async function ask({ id, title, content, label, submit }) {
  const typed = id && (unsent.has(id) ? unsent.get(id) : await call("typed", { dialog: id }));
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", label, kbd("Ctrl ↵"));
  const restored = typed && h("p.notice.heading", h("span", "This is what you had typed."), button("Discard it", null, finish));
  const buttons = h("div.actions", button("Close", "Esc", close, { "aria-keyshortcuts": "Escape" }), confirm);
  const form = h("form", { onsubmit }, h("h2", { id: "asked" }, title), content, restored, problem, buttons);
  // `close` fires a frame after Escape, and keys pressed meanwhile would be lost. `cancel` does not wait.
  const dialog = h("dialog", { "aria-labelledby": "asked", oncancel: close, onclose: close }, form);
  if (typed) restore(form, typed);
  form.oninput = form.onchange = () => void (id && dialog.open && keep(id, inputsOf(form).map((input) => input[valueKey(input)])));
  form.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  addEventListener("popstate", close, { once: true });
  document.body.append(dialog);
  dialog.showModal();

  function close() {
    dialog.close();
    dialog.remove();
  }

  function finish() {
    close();
    if (id) keep(id, null);
  }

  function onsubmit(event) {
    event.preventDefault();
    if (confirm.disabled) return;
    confirm.disabled = true;
    act(() => submit().then(finish, (error) => {
      problem.textContent = error.message;
      confirm.disabled = false;
    }));
  }
}

export function askName(title, facts, label, submit) {
  const name = h("input", { required: true, autofocus: true, autocomplete: "name", value: localStorage.getItem(NAME) });
  const content = [facts, h("label.field", h("span", "Your name"), name)];
  return ask({ title, content, label, submit: () => (localStorage.setItem(NAME, name.value), submit(name.value)) });
}
