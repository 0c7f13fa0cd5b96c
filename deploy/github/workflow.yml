# Copy to .github/workflows/. `uses` names your copy of the swapgate repository.
name: Model gate
on: pull_request
permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - id: swapgate
        uses: YOUR-ORG/swapgate/deploy/github@main
        with:
          url: ${{ vars.SWAPGATE_URL }}
          token: ${{ secrets.SWAPGATE_COLLECTOR_READ_TOKEN }}
          public-key: ${{ vars.SWAPGATE_PUBLIC_KEY }}
          suite: support
          candidate: openai:gpt-4o-mini

      - if: ${{ !cancelled() && steps.swapgate.outputs.folder }}
        uses: actions/upload-artifact@v4
        with:
          name: swapgate
          path: ${{ steps.swapgate.outputs.folder }}

  prompts:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
      - uses: YOUR-ORG/swapgate/deploy/github@main
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        with:
          mode: prompts
          prompts: prompts/
          suite-file: suites/support.yaml
          baseline: openai:gpt-4o-mini
