// Keyboard shortcuts, and the footer that lists them.

import { isBusy } from "./actions.js";
import { fill, h } from "./dom.js";

/** `groups` are [what the footer says, the keys it shows, {key: action}]. They last until `signal`. */
export function bindKeys(groups, signal) {
  const actions = Object.assign({}, ...groups.map(([, , bound]) => bound));
  fill("keys", groups.map(([label, keys]) => h("li", keys.map((key) => h("kbd", key)), label)));
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (typing || document.querySelector("dialog")) return;
    if (event.altKey || ((event.ctrlKey || event.metaKey) && !"sz".includes(event.key))) return;
    // With Caps Lock on, x must not drop a whole cluster.
    const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
    if (!actions[key]) return;
    event.preventDefault();
    if (!event.repeat || (/^([jknp]|Arrow.*)$/.test(key) && !isBusy())) actions[key]();
  }, { signal });
}
