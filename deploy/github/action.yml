name: swapgate latest
description: Verify a suite's newest receipt, and fail unless it is a fresh pass.

inputs:
  url:
    description: The collector's HTTP address.
    required: true
  token:
    description: The collector's read token.
    required: true
  public-key:
    description: The text that `swapgate public-key` prints.
    required: true
  suite:
    description: The suite's name.
    required: true
  candidate:
    description: Only runs for this model count.
    default: ""
  kind:
    description: The command whose runs count, compare or eval.
    default: compare
  max-age:
    description: Refuse a run that is older than this.
    default: 36h
  summary:
    description: Whether to put the report, which quotes prompts and answers, in the job summary.
    default: "true"

outputs:
  verdict:
    description: pass, fail or inconclusive; none if there is no valid, fresh receipt.
    value: ${{ steps.latest.outputs.verdict }}
  exit-code:
    description: The exit code of `swapgate latest`.
    value: ${{ steps.latest.outputs.exit-code }}
  folder:
    description: Holds receipt.json, report.html, report.md and junit.xml, if there is a verdict.
    value: ${{ steps.latest.outputs.folder }}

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
      run: bash "$GITHUB_ACTION_PATH/install.sh"

    # Inputs reach the script as variables, never as shell text.
    - id: latest
      shell: bash
      env:
        SWAPGATE: ${{ steps.install.outputs.swapgate }}
        SWAPGATE_COLLECTOR_READ_TOKEN: ${{ inputs.token }}
        URL: ${{ inputs.url }}
        PUBLIC_KEY: ${{ inputs.public-key }}
        SUITE: ${{ inputs.suite }}
        CANDIDATE: ${{ inputs.candidate }}
        KIND: ${{ inputs.kind }}
        MAX_AGE: ${{ inputs.max-age }}
        SUMMARY: ${{ inputs.summary }}
      run: bash "$GITHUB_ACTION_PATH/latest.sh"
