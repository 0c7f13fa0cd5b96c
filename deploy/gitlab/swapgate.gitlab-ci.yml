# Include this file, then extend .swapgate-latest. docs/ci.md lists the variables.
.swapgate-latest:
  image: python:3.11
  variables:
    GIT_STRATEGY: none
    SWAPGATE_REF: main
    SWAPGATE_KIND: compare
    SWAPGATE_MAX_AGE: 36h
  before_script:
    - rm -rf swapgate-report # a runner may reuse its folder
    - tools=$(mktemp -d)
    - git init --quiet "$tools/src"
    - git -C "$tools/src" fetch --quiet --depth 1 -- "$SWAPGATE_REPOSITORY" "$SWAPGATE_REF"
    - git -C "$tools/src" checkout --quiet FETCH_HEAD
    - python -I -m venv "$tools/venv"
    - export PATH="$tools/venv/bin:$PATH"
    - pip install --quiet --constraint "$tools/src/constraints.txt" "$tools/src"
  script:
    - mkdir swapgate-report
    - cd swapgate-report
    - printf '%s\n' "$SWAPGATE_PUBLIC_KEY" >public.pem
    - |
      code=0
      swapgate latest --url "$SWAPGATE_URL" --suite "$SWAPGATE_SUITE" \
        ${SWAPGATE_CANDIDATE:+--candidate "$SWAPGATE_CANDIDATE"} --kind "$SWAPGATE_KIND" \
        --max-age "$SWAPGATE_MAX_AGE" --public-key public.pem --out receipt.json || code=$?
      if [ -f receipt.json ]; then
        swapgate report receipt.json --out report.md --out report.html --out junit.xml
      fi
      exit "$code"
  artifacts:
    when: always
    access: developer
    paths: [swapgate-report/]
    reports:
      junit: swapgate-report/junit.xml
