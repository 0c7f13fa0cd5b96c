#!/usr/bin/env bash
# install.sh PYTHON VENV: installs this copy of swapgate, apart from the job's own Python.
# Verifying a receipt needs only a few of its dependencies.
set -euo pipefail

"$1" -I -m venv "$2"
cd "$(dirname "$0")/../.."
pip=("$2/bin/pip" install --quiet --constraint constraints.txt)
if [[ ${SWAPGATE_MODE:-latest} == latest ]]; then
  "${pip[@]}" --requirement deploy/ci/requirements.txt
  "${pip[@]}" --no-deps .
else
  "${pip[@]}" ".${SWAPGATE_EXTRAS:+[$SWAPGATE_EXTRAS]}"
fi
