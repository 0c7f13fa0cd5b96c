# Include this file, then extend .swapgate-latest or .swapgate-prompts. docs/ci.md lists the
# variables.
.swapgate-latest:
  image: python:3.11
  variables:
    GIT_STRATEGY: none # set it to fetch where SWAPGATE_SUITE_FILE or SWAPGATE_PROMPTS is set
    SWAPGATE_REF: main
    SWAPGATE_MAX_AGE: 36h
  before_script:
    - rm -rf swapgate-report # a runner may reuse its folder
    - tools=$(mktemp -d)
    - git init --quiet "$tools/src"
    - git -C "$tools/src" fetch --quiet --depth 1 -- "$SWAPGATE_REPOSITORY" "$SWAPGATE_REF"
    - git -C "$tools/src" checkout --quiet FETCH_HEAD
    - bash "$tools/src/deploy/ci/install.sh" python "$tools/venv"
    - export PATH="$tools/venv/bin:$PATH" SWAPGATE_SOURCE="$tools/src"
  script:
    - export SWAPGATE_CHECKOUT="$PWD"
    - mkdir swapgate-report
    - cd swapgate-report
    - bash "$SWAPGATE_SOURCE/deploy/ci/gate.sh" || exit $?
  artifacts:
    when: always
    access: developer
    paths: [swapgate-report/]
    reports:
      junit: swapgate-report/junit.xml

.swapgate-prompts:
  extends: .swapgate-latest
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_STRATEGY: fetch
    SWAPGATE_MODE: prompts
    SWAPGATE_BASE: $CI_MERGE_REQUEST_DIFF_BASE_SHA
