#!/usr/bin/env bash
# Checks the files in deploy/ with outside validators. It needs no network, cluster or Docker
# engine. A validator that is not on PATH is named and skipped; with --strict, that is a failure.
set -uo pipefail
cd "$(dirname "$0")" || exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export SWAPGATE_COLLECTOR_TOKEN=ingest SWAPGATE_COLLECTOR_READ_TOKEN=read
export SWAPGATE_URL=http://127.0.0.1:4318 POD_IP=127.0.0.1

# Naming the action by its path lets actionlint check the workflow's inputs and outputs against it.
workflow() {
  mkdir -p "$scratch/repository/.git" "$scratch/repository/.github/workflows" &&
    cp -R github "$scratch/repository/action" &&
    sed 's|uses: YOUR-ORG/.*|uses: ./action|' github/workflow.yml \
      >"$scratch/repository/.github/workflows/gate.yml" &&
    (cd "$scratch/repository" && actionlint)
}

# systemd-analyze wants the program to exist, and exits 0 after a mere warning.
units() {
  local said
  cp -R systemd "$scratch/units" &&
    sed -i 's|/opt/swapgate/bin/swapgate|/bin/true|' "$scratch"/units/*.service &&
    said=$(systemd-analyze verify "$scratch"/units/*.{service,timer} 2>&1)
  local code=$?
  [[ -z $said ]] || echo "$said"
  [[ $code == 0 && -z $said ]]
}

manifests() {
  kustomize build kubernetes >"$scratch/fleet.yaml" &&
    kubernetes-validate --strict --quiet "$scratch/fleet.yaml" kubernetes/ingress.yaml
}

schema() {
  check-jsonschema --quiet --builtin-schema "vendor.$1" "$2"
}

# The schema lets a hidden job hold anything, so check it under a plain name.
gitlab_job() {
  sed 's/^\.//' gitlab/swapgate.gitlab-ci.yml >"$scratch/job.yml" &&
    schema gitlab-ci "$scratch/job.yml"
}

failed=0
skipped=0
check() { # TITLE PROGRAMS COMMAND...
  local title=$1 programs=$2 program
  shift 2
  for program in $programs; do
    if ! command -v "$program" >/dev/null; then
      echo "skipped  $title: $program is missing"
      skipped=1
      return
    fi
  done
  if "$@"; then echo "ok       $title"; else echo "FAILED   $title" && failed=1; fi
}

check Dockerfile hadolint hadolint Dockerfile
check Compose docker-compose docker-compose config --quiet
check "systemd units" systemd-analyze units
check "shell scripts" shellcheck shellcheck validate.sh github/*.sh ci/*.sh
check "GitHub action" check-jsonschema schema github-actions github/action.yml
check "GitHub workflow" actionlint workflow
check "GitLab job" check-jsonschema gitlab_job
check Kubernetes "kustomize kubernetes-validate" manifests
for config in otel/collector.yaml kubernetes/config/gateway.yaml; do
  check "$config" otelcol-contrib otelcol-contrib validate --config "$config"
done

[[ $failed == 0 && ($skipped == 0 || ${1:-} != --strict) ]]
