PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
# An editable install is not compiled, and where Python may not cache it, every start would pay.
COMPILE := $(BIN)/python -m compileall -q swapgate core daemon evaluator

.PHONY: demo test test-sdk lint schemas bench

demo: $(VENV)/.run
	@$(BIN)/swapgate demo

test: $(VENV)/.dev test-sdk
	$(BIN)/pytest --numprocesses auto

test-sdk:
	@if command -v npm >/dev/null; then \
		npm ci --silent --prefix sdk && npm test --silent --prefix sdk; \
	else \
		echo "Node is missing, so the TypeScript verifier is not tested."; test -z "$$CI"; \
	fi

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

schemas: $(VENV)/.dev
	$(BIN)/python -m swapgate.schemas schemas
	$(BIN)/python -m swapgate.reference docs/commands.md

bench: $(VENV)/.dev test-sdk
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@$(COMPILE)
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@$(COMPILE)
	@touch $@ $(VENV)/.run
