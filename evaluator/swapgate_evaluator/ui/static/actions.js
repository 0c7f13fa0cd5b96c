// Running a person's actions in turn, and saying how they went.

import { fill, h } from "./dom.js";

let queue = Promise.resolve();
let waiting = 0;
let fading, pressed;

export const isBusy = () => waiting > 0;

/** A redraw between the press and the release of a mouse button would swallow the click. */
export const isPressed = () => pressed;
for (const type of ["pointerdown", "pointerup", "pointercancel"]) addEventListener(type, () => (pressed = type === "pointerdown"));

/** Marks the page as busy until `work` has ended. */
export function busy(work) {
  document.body.ariaBusy = ++waiting > 0;
  return work.catch(fail).finally(() => (document.body.ariaBusy = --waiting > 0));
}

/** Actions run in turn, so a quick key press acts on what the one before it brought up. */
export const act = (action) => (queue = busy(queue.then(action)));

export function fail(error) {
  if (error.status === undefined) reportError(error);
  else if (error.status) say(error.message, "fail");
}

export function say(text, tone = "plain", ...extra) {
  fill("toast", h(`div.${tone}`, h("span", text), extra));
  clearTimeout(fading);
  fading = setTimeout(() => fill("toast"), 6000);
}

// The second click of a double click would land on whatever took the first one's place. So would
// Space or Enter after a click, if a button marked data-once kept the focus.
addEventListener("click", (event) => {
  const control = event.target.closest("button");
  if (control?.matches("[data-once]")) control.blur();
  if (!control || control.matches("[data-repeats]") || event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A redraw between press and release leaves no click to blur it, so a press never focuses it.
// Nor does a second press focus the button that has moved into its place.
addEventListener("mousedown", (event) => {
  const control = event.target.closest("button:not([data-repeats])");
  if (!control || (event.detail < 2 && !control.matches("[data-once]"))) return;
  event.preventDefault();
  document.activeElement.blur();
}, true);
