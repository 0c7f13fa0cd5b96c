"""A promptfoo configuration as a catalog: a task for each prompt, test and set of variables."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from swapgate_core.chat import to_params
from swapgate_core.errors import InputError
from swapgate_evaluator.importers import promptfoo_files as links
from swapgate_evaluator.importers.assertions import Expectations
from swapgate_evaluator.importers.output import Imported, UnsupportedError
from swapgate_evaluator.importers.templates import as_text, prompt_fields, render, variables_in

Json = dict[str, Any]

_PROMPT_FILES = (*links.DATA, ".txt", ".md", ".j2", ".jsonl", ".csv")


class _Prompt(NamedTuple):
    label: str
    text: str
    settings: Json


def import_promptfoo(path: Path) -> Imported:
    remedy = "Give a promptfooconfig.yaml. For a sheet of tests, use `import csv`."
    if path.suffix.lower() in (".js", ".ts", ".cjs", ".mjs", ".csv"):
        raise InputError(f"{path} is not YAML or JSON", remedy)
    config = links.read_config(path)
    if not (isinstance(config, dict) and config.get("prompts")):
        raise InputError(f"{path} has no `prompts`", remedy)
    return _Importer(config, path).run()


class _Importer:
    def __init__(self, config: Json, path: Path) -> None:
        self._config, self._path, self._folder = config, path, path.parent
        self._result = Imported()

    def run(self) -> Imported:
        for key in ("redteam", "extensions", "derivedMetrics"):
            if self._config.get(key):
                self._result.leave_out(f"`{key}`", self._path.name)
        prompts, settings = list(self._prompts()), self._provider_settings()
        for number, test in enumerate(self._all_tests(), 1):
            name = as_text(test.get("description")).strip() or f"test-{number}"
            for prompt in prompts:
                label = prompt.label if len(prompts) > 1 else None
                try:
                    self._add(
                        name, test, prompt._replace(settings=settings | prompt.settings), label
                    )
                except UnsupportedError as error:
                    self._result.leave_out(f"the whole test: it has {error}", name)
        return self._result

    def _add(self, name: str, test: Json, prompt: _Prompt, label: str | None) -> None:
        options = test["options"]
        if options.get("transformVars"):
            raise UnsupportedError("`transformVars`, which is code")
        for variables in self._variable_sets(test):
            expectations, lost = self._expectations(test, variables)
            text = as_text(options.get("prefix")) + prompt.text + as_text(options.get("suffix"))
            settings = {key: links.loaded(v, self._folder) for key, v in prompt.settings.items()}
            tools = settings.get("tools") or settings.get("functions")
            if not tools and {"check": "valid_calls"} in expectations.checks:
                expectations.checks.remove({"check": "valid_calls"})
                lost.append("a check of tool calls, since no provider lists its tools")
            task = {
                "layer": label or as_text(self._mapping(test.get("metadata")).get("category")),
                **prompt_fields(text, variables),
                "tools": [links.loaded(tool, self._folder) for tool in _listed(tools)],
                "params": to_params(settings),
                **expectations.fields(),
            }
            self._result.add(f"{label}: {name}" if label else name, task, lost)

    def _prompts(self) -> Iterator[_Prompt]:
        given = self._config["prompts"]
        if isinstance(given, dict):  # labels by path
            given = [{"id": key, "label": label} for key, label in given.items()]
        for number, entry in enumerate(_listed(given), 1):
            entry = entry if isinstance(entry, dict) else {"raw": entry}
            source = as_text(entry.get("raw") or entry.get("id"))
            named = source.lower().endswith((*_PROMPT_FILES, ".py", ".js")) and " " not in source
            try:
                paths = links.files(source, self._folder) if links.is_link(source) or named else []
            except UnsupportedError as error:
                self._result.leave_out(f"the prompt {error}", self._path.name)
                continue
            found = [(path.stem, text) for path in paths for text in links.prompts_in(path)]
            for place, (stem, text) in enumerate(found or [(f"prompt-{number}", source)], 1):
                label = as_text(entry.get("label")) or stem
                label += f"-{place}" if len(found) > 1 else ""
                yield _Prompt(label, text, self._mapping(entry.get("config")))

    def _provider_settings(self) -> Json:
        """The first provider's, since a catalog sends every model the same request."""
        found = []
        try:
            providers = _listed(links.loaded(self._config.get("providers"), self._folder))
            for provider in (links.loaded(given, self._folder) for given in providers):
                if isinstance(provider, dict):
                    inner = next(iter(provider.values()), None) if len(provider) == 1 else None
                    provider = inner if isinstance(inner, dict) else provider  # under its id
                    found.append(self._mapping(provider.get("config")))
                    if provider.get("transform"):
                        self._result.leave_out("a provider's `transform`", self._path.name)
        except UnsupportedError as error:
            self._result.leave_out(f"the provider {error}", self._path.name)
        found = [settings for settings in found if settings]
        if any(settings != found[0] for settings in found):
            self._result.leave_out("the settings of all providers but the first", self._path.name)
        return found[0] if found else {}

    def _all_tests(self) -> Iterator[Json]:
        default = self._merged({}, self._mapping(self._config.get("defaultTest")))
        tests, scenarios = self._config.get("tests"), self._config.get("scenarios")
        for test in self._tests(tests, self._folder) if tests or scenarios else [{}]:
            yield self._merged(default, test)
        for given in _listed(scenarios):
            for scenario in map(self._mapping, _listed(links.loaded(given, self._folder))):
                own = list(self._tests(scenario.get("tests"), self._folder)) or [{}]
                for shared in self._tests(scenario.get("config") or [{}], self._folder):
                    yield from (self._merged(self._merged(default, shared), test) for test in own)

    def _tests(self, given: Any, folder: Path) -> Iterator[Json]:
        for entry in _listed(given):
            if isinstance(entry, dict) and "path" not in entry:
                yield entry
                continue
            try:
                paths = links.files(
                    as_text(entry["path"] if isinstance(entry, dict) else entry), folder
                )
            except UnsupportedError as error:
                self._result.leave_out(f"the tests in {error}", self._path.name)
                continue
            yield from (self._mapping(test) for path in paths for test in links.tests_in(path))

    def _merged(self, default: Json, test: Json) -> Json:
        merged = default | {key: value for key, value in test.items() if value is not None}
        for key in ("vars", "options", "metadata"):
            own = test.get(key)
            if key == "vars" and isinstance(own, str):
                own = links.SCHEME + own.removeprefix(links.SCHEME)
            given = {k: v for k, v in self._mapping(own).items() if v is not None}
            merged[key] = default.get(key, {}) | given
        inherits = not merged["options"].get("disableDefaultAsserts")
        merged["assert"] = [*(default.get("assert", []) * inherits), *_listed(test.get("assert"))]
        return merged

    def _variable_sets(self, test: Json) -> Iterator[Json]:
        """A list of texts means one run for each, as does a pattern that names several files."""
        choices = {}
        for name, value in test["vars"].items():
            if links.is_link(value):
                value = [links.SCHEME + str(p.resolve()) for p in links.files(value, self._folder)]
            expands = isinstance(value, list) and value and isinstance(value[0], str)
            if expands and test["options"].get("disableVarExpansion"):
                expands = links.is_link(test["vars"][name])
            choices[name] = value if expands else [value]
        for values in itertools.product(*choices.values()):
            given = dict(zip(choices, values, strict=True))
            variables = {name: links.variable(value, self._folder) for name, value in given.items()}
            yield {name: _with_others(value, variables) for name, value in variables.items()}

    def _expectations(self, test: Json, variables: Json) -> tuple[Expectations, list[str]]:
        expectations, lost = Expectations(), []
        if test.get("threshold"):
            lost.append("`threshold`: every check must pass")
        transformed = test["options"].get("transform") or test["options"].get("postprocess")
        waiting = list(test["assert"])
        while waiting:
            assertion = self._mapping(waiting.pop(0))
            kind = as_text(assertion.get("type")) or "an assertion with no type"
            try:
                if transformed or assertion.get("transform"):
                    raise UnsupportedError(f"{kind} after a `transform`")
                if assertion.get("weight") == 0:
                    raise UnsupportedError(f"{kind} with a weight of 0")
                if kind == "assert-set" and not assertion.get("threshold"):
                    waiting[:0] = _listed(assertion.get("assert"))
                    continue
                value = links.loaded(assertion.get("value"), self._folder)
                expectations.add(kind, render(value, variables))
            except UnsupportedError as error:
                lost.append(f"the assertion {error}")
        return expectations, lost

    def _mapping(self, value: Any) -> Json:
        try:
            value = links.loaded(value, self._folder)
        except UnsupportedError as error:
            self._result.leave_out(str(error), self._path.name)
            return {}
        if not isinstance(value, dict | None):
            raise InputError(f"{self._path} has {as_text(value)[:60]!r} where keys are expected")
        return value or {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _with_others(value: Any, variables: Json) -> Any:
    """A variable may name others. Braces that are no template, as in code, stay as they are."""
    try:
        named = variables_in(value) if isinstance(value, str) and "{{" in value else set()
    except UnsupportedError:
        return value
    return render(value, variables) if named and named <= {*variables, "env"} else value
