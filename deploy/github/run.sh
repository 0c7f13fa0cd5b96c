#!/usr/bin/env bash
# Exits as the gate does, after writing the step's outputs and the job summary.
set -euo pipefail

# A new folder holds no earlier receipt, and no swapgate.toml from the change under test.
folder=$(mktemp -d "$RUNNER_TEMP/swapgate.XXXXXX")
cd "$folder"

# The output quotes models, and the runner would obey a workflow command in it.
resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$resume"
trap 'echo "::$resume::"' EXIT

code=0
bash "$GITHUB_ACTION_PATH/../ci/gate.sh" >swapgate.log 2>&1 || code=$?
cat swapgate.log

verdicts=([0]=pass [2]=fail [3]=inconclusive)
verdict=none
if [[ -f receipt.json ]]; then
  verdict=${verdicts[code]:-none}
fi
printf '%s\n' "verdict=$verdict" "exit-code=$code" "folder=$folder" >>"$GITHUB_OUTPUT"

if [[ $verdict == none ]]; then
  { printf '### swapgate: no verdict\n\n' && sed 's/^/    /' swapgate.log; } >report.md
fi
if [[ $SUMMARY == true ]]; then
  cat report.md >>"$GITHUB_STEP_SUMMARY"
fi
exit "$code"
