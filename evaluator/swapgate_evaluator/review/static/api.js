// Talking to the command that serves this page.

const KEY = "swapgate-review";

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
    throw new Refusal("swapgate review is no longer running. Start it again to go on.", 0);
  });
  const content = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Refusal(content.error, response.status);
  return content;
}

/** Trade the link's token for a key, unless this browser has a good key already. */
export async function enter(probe) {
  const token = new URLSearchParams(location.search).get("token");
  try {
    await probe();
  } catch (error) {
    if (error.status !== 401) throw error;
    if (!token) throw new Refusal("Open the link that swapgate review printed.", 401);
    localStorage.setItem(KEY, (await call("enter", {}, token)).key);
    await probe();
  } finally {
    history.replaceState(history.state, "", "/");
  }
}
