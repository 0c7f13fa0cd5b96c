"""A plan's routes as a file: a LiteLLM proxy's config, or plain JSON."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from swapgate_core.config import Config
from swapgate_core.errors import SwapgateError, UsageError
from swapgate_core.files import write_atomic
from swapgate_evaluator.receipt.model import Receipt
from swapgate_evaluator.replay import Model
from swapgate_evaluator.replay.prices import Price
from swapgate_evaluator.run.variant import variant_model

_ALIAS_WORDS = 5
_PREFIXES = {
    "anthropic": "anthropic",
    "converse": "bedrock/converse",
    "gemini": "gemini",
    "vertex_claude": "vertex_ai",
}


def check_routes_path(path: Path) -> None:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise UsageError(
            f"Cannot tell what to write to {path}",
            "End its name in .yaml for a LiteLLM config, or in .json for plain JSON.",
        )


def write_routes(config: Config, receipt: Receipt, path: Path) -> None:
    """No key is written: a LiteLLM config names the variable that holds it."""
    check_routes_path(path)
    routes = _routes(receipt)
    if path.suffix.lower() == ".json":
        plain = {"receipt": receipt.id, "routes": routes}
        write_atomic(path, json.dumps(plain, indent=2, ensure_ascii=False) + "\n")
        return
    import yaml

    deployments = [
        {
            "model_name": route["alias"],
            "litellm_params": _litellm_params(variant_model(route["model"], config)),
            "model_info": {"template": route["template"], "prompts": route["prompts"]},
        }
        for route in routes
    ]
    settings = {"master_key": "os.environ/LITELLM_MASTER_KEY"}  # it will not start without one
    content = {"model_list": deployments, "general_settings": settings}
    text = yaml.safe_dump(content, sort_keys=False, allow_unicode=True)
    write_atomic(path, f"# One alias for each template, from the receipt {receipt.id}.\n{text}")


def alias_prices(config: Config, receipt: Receipt) -> dict[str, Price | None]:
    """The price of the model behind each alias. A proxy answers under the alias's name."""
    prices: dict[str, Price | None] = {}
    for route in _routes(receipt):
        prices[route["alias"]] = None
        with contextlib.suppress(SwapgateError):  # the model has since left the config
            prices[route["alias"]] = variant_model(route["model"], config).price
    return prices


def _routes(receipt: Receipt) -> list[dict[str, Any]]:
    names = {template.id: template.name for template in receipt.templates}
    slugs = {
        key: "-".join(re.findall(r"[a-z0-9]+", name.lower())[:_ALIAS_WORDS])
        for key, name in names.items()
    }
    uses = Counter(slugs.values())
    infos = {info.model: info for info in receipt.plan.candidates} if receipt.plan else {}
    return [
        {
            "alias": slug if (slug := slugs[template]) and uses[slug] == 1 else template,
            "template": template,
            "name": names[template],
            "model": model,
            "params": infos[model].params if model in infos else {},
            "prompts": [
                change.new_file
                for change in (infos[model].prompts if model in infos else ())
                if template in change.templates
            ],
        }
        for template, model in ((route.template, route.model) for route in receipt.routes)
    ]


def _litellm_params(model: Model) -> dict[str, Any]:
    prefix, params = _PREFIXES.get(model.api, "openai"), dict[str, Any]()
    cloud = model.host.cloud if model.host else None
    if place := re.search(r"/projects/([^/]+)/locations/([^/]+)", model.base_url):
        prefix, params = "vertex_ai", {"vertex_project": place[1], "vertex_location": place[2]}
    elif model.api == "converse":
        params = {"aws_region_name": model.region}
    if not (model.at_own_host and model.api in _PREFIXES):
        # LiteLLM adds the version to Anthropic's path by itself.
        base = model.base_url.removesuffix("/v1") if model.api == "anthropic" else model.base_url
        params["api_base"] = base
    if model.key_env and (model.key or not cloud):
        params["api_key"] = f"os.environ/{model.key_env}"
    elif not cloud:
        params["api_key"] = "none"  # its client insists on one
    return {"model": f"{prefix}/{model.name}", **params, **model.params}
