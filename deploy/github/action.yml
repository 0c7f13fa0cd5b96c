name: swapgate
description: Fail unless a suite's newest receipt is a fresh pass, or unless edited prompts pass.

inputs:
  mode:
    description: latest verifies a receipt. prompts replays the prompt files that a change edits.
    default: latest
  url:
    description: For latest, the collector's HTTP address.
    default: ""
  token:
    description: For latest, the collector's read token.
    default: ""
  public-key:
    description: For latest, the text that `swapgate public-key` prints.
    default: ""
  suite:
    description: For latest, the suite's name.
    default: ""
  kind:
    description: For latest, the command whose runs count.
    default: ""
  max-age:
    description: For latest, refuse a run that is older than this.
    default: 36h
  suite-file:
    description: The suite's file in the repository.
    default: ""
  baseline:
    description: The model in production.
    default: ""
  candidate:
    description: The model to move to.
    default: ""
  prompts:
    description: Prompt files, one a line. For the mode prompts, git patterns or folders.
    default: ""
  fail-under:
    description: The lowest pass rate.
    default: ""
  max-regression:
    description: The largest drop.
    default: ""
  base:
    description: For the mode prompts, the commit to compare with.
    default: ${{ github.event.pull_request.base.sha }}
  budget:
    description: For the mode prompts, the most dollars to spend.
    default: ""
  extras:
    description: For the mode prompts, the extras to install, such as bedrock.
    default: ""
  summary:
    description: Whether to put the report, which quotes prompts and answers, in the job summary.
    default: "true"

outputs:
  verdict:
    description: pass, fail or inconclusive; none if there is no receipt to go by.
    value: ${{ steps.gate.outputs.verdict }}
  exit-code:
    description: The exit code of the gate.
    value: ${{ steps.gate.outputs.exit-code }}
  folder:
    description: Holds receipt.json, report.html, report.md and junit.xml, if there is a verdict.
    value: ${{ steps.gate.outputs.folder }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        SWAPGATE_MODE: ${{ inputs.mode }}
        SWAPGATE_EXTRAS: ${{ inputs.extras }}
      run: |
        bash "$GITHUB_ACTION_PATH/../ci/install.sh" "$PYTHON" "$RUNNER_TEMP/swapgate-venv"
        echo "swapgate=$RUNNER_TEMP/swapgate-venv/bin/swapgate" >>"$GITHUB_OUTPUT"

    # Inputs reach the script as variables, never as shell text.
    - id: gate
      shell: bash
      env:
        SWAPGATE: ${{ steps.install.outputs.swapgate }}
        SWAPGATE_CHECKOUT: ${{ github.workspace }}
        SWAPGATE_MODE: ${{ inputs.mode }}
        SWAPGATE_URL: ${{ inputs.url }}
        SWAPGATE_COLLECTOR_READ_TOKEN: ${{ inputs.token }}
        SWAPGATE_PUBLIC_KEY: ${{ inputs.public-key }}
        SWAPGATE_SUITE: ${{ inputs.suite }}
        SWAPGATE_KIND: ${{ inputs.kind }}
        SWAPGATE_MAX_AGE: ${{ inputs.max-age }}
        SWAPGATE_SUITE_FILE: ${{ inputs.suite-file }}
        SWAPGATE_BASELINE: ${{ inputs.baseline }}
        SWAPGATE_CANDIDATE: ${{ inputs.candidate }}
        SWAPGATE_PROMPTS: ${{ inputs.prompts }}
        SWAPGATE_FAIL_UNDER: ${{ inputs.fail-under }}
        SWAPGATE_MAX_REGRESSION: ${{ inputs.max-regression }}
        SWAPGATE_BASE: ${{ inputs.base }}
        SWAPGATE_BUDGET: ${{ inputs.budget }}
        SUMMARY: ${{ inputs.summary }}
      run: bash "$GITHUB_ACTION_PATH/run.sh"
