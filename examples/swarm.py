"""A small swarm for `swapgate eval`: a planner, a writer and a reviewer take turns.

It reads one task as JSON on standard input and prints {"output", "cost_usd"}. It calls the model
under test through chat completions, and needs only the standard library.
"""

import json
import os
import sys
import urllib.request

ROLES = [
    "You are the planner. List the points that a complete answer to the task must cover.",
    "You are the writer. Answer the task in full, following the planner's notes.",
    "You are the reviewer. Correct the writer's draft, and reply with the final answer only.",
]
MAX_TOKENS = 1000
FRAMING_TOKENS = 32


def price(task, input_tokens, output_tokens):
    rates = task["usd_per_million_tokens"] or {"input": 0, "output": 0}
    return (input_tokens * rates["input"] + output_tokens * rates["output"]) / 1e6


def ask(task, role, text):
    """One agent's reply, and what it cost."""
    messages = [{"role": "system", "content": role}, {"role": "user", "content": text}]
    body = {"model": task["model"], "messages": messages, "max_tokens": MAX_TOKENS}
    request = urllib.request.Request(
        task["base_url"] + "/chat/completions",
        json.dumps(body).encode(),
        {"Content-Type": "application/json"},
    )
    if key := os.environ.get("SWARM_API_KEY"):
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urllib.request.urlopen(request, timeout=task["timeout_s"]) as response:
        reply = json.load(response)
    cost = price(task, reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"])
    return reply["choices"][0]["message"]["content"] or "", cost


def solve(task):
    output, spent = "", 0.0
    for role in ROLES:
        text = task["description"] + (f"\n\nFrom the last agent:\n{output}" if output else "")
        # A token is at least a byte, so this is the most that the call can cost.
        worst = price(task, len((role + text).encode()) + FRAMING_TOKENS, MAX_TOKENS)
        if spent + worst > task["budget_usd"]:
            break
        output, cost = ask(task, role, text)
        spent += cost
    return {"output": output, "cost_usd": spent}


if __name__ == "__main__":
    json.dump(solve(json.load(sys.stdin)), sys.stdout)
