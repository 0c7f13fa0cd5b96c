#!/usr/bin/env bash
# Installs the swapgate that this action came with, apart from the job's own Python.
set -euo pipefail

cd "$GITHUB_ACTION_PATH/../.."
venv=$RUNNER_TEMP/swapgate-venv
"$PYTHON" -m venv "$venv"
"$venv/bin/pip" install --quiet --constraint constraints.txt .
echo "swapgate=$venv/bin/swapgate" >>"$GITHUB_OUTPUT"
