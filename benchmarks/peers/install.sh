#!/bin/sh
# Install the peers for `python -m benchmarks --peers DIR`.
# Rotel needs Python 3.11 with its shared library. Node comes from conda-forge, by micromamba.
set -eu
mkdir -p "${1:?Usage: install.sh DIR}"
cd "$1"

python_peer() {
    "${PYTHON:-python3.11}" -m venv "$1"
    "$1/bin/pip" install --quiet "$2"
}

python_peer rotel rotel==0.0.1a15
python_peer presidio presidio-analyzer==2.2.366
micromamba create --yes --quiet --channel conda-forge --prefix "$PWD/node" nodejs=24
export PATH="$PWD/node/bin:$PATH"
npm install --ignore-scripts --no-audit --no-fund --prefix promptfoo promptfoo@0.126.0
