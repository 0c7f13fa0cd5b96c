// Talking to the command that serves this page.

import { fill, h } from "./dom.js";

const KEY = "swapgate-key";
const STOPPED = "swapgate is no longer running. What is on this page stays here. Start it again to go on.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function call(action, body = {}, credential = localStorage.getItem(KEY)) {
  const response = await fetch(`/api/${action}`, {
    method: "POST",
    headers: { authorization: `Bearer ${credential}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    if (!document.querySelector("#offline p")) fill("offline", h("p.notice.fail", STOPPED));
    throw new Refusal(STOPPED, 0);
  });
  fill("offline");
  if (response.status === 401 && action !== "enter") throw new Refusal("Open the link that swapgate printed in the terminal.", 401);
  const content = await response.json().catch(() => ({ error: "swapgate met an error that it did not expect. Its terminal has the details." }));
  if (!response.ok) throw new Refusal(content.error, response.status);
  return content;
}

/** Trade the link's token for a key, unless this browser has a good key already. */
export async function enter() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  await call("screen", { name: "", query: {} }).catch(async () => localStorage.setItem(KEY, (await call("enter", {}, token)).key));
}
