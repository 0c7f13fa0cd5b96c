#!/usr/bin/env bash
# The gate of both the GitHub action and the GitLab job. docs/ci.md lists its variables.
# It runs in an empty folder, leaves the receipt and reports there, and exits with the verdict.
set -euo pipefail

swapgate=${SWAPGATE:-swapgate}
checkout=${SWAPGATE_CHECKOUT:-}
out=$PWD
flags=()

flag() {
  if [[ -n $2 ]]; then flags+=("$1=$2"); fi
}

under() {
  if [[ $2 == /* ]]; then printf '%s' "$2"; else printf '%s' "$1/$2"; fi
}

refuse() {
  echo "Error: $1" >&2
  exit 1
}

latest() {
  printf '%s\n' "${SWAPGATE_PUBLIC_KEY:-}" >public.pem
  [[ -n ${SWAPGATE_URL:-} ]] || refuse "The collector's address is not set. Set the url."
  flag --kind "${SWAPGATE_KIND:-}"
  flag --max-age "${SWAPGATE_MAX_AGE:-}"
  flag --suite-file "${SWAPGATE_SUITE_FILE:+$(under "$checkout" "$SWAPGATE_SUITE_FILE")}"
  for prompt in ${prompts[@]+"${prompts[@]}"}; do
    flag --prompt "$(under "$checkout" "$prompt")"
  done
  "$swapgate" latest --url "$SWAPGATE_URL" --suite "${SWAPGATE_SUITE:-}" \
    --public-key public.pem --out receipt.json ${flags[@]+"${flags[@]}"}
}

# The settings and the suite come from the base, so the change cannot loosen its own gate.
edited_prompts() {
  local base=${SWAPGATE_BASE:-} work status old new
  [[ -n $base ]] || refuse "There is no base commit. Run this on a pull request, or set the base."
  [[ ${#prompts[@]} -gt 0 ]] || refuse "No prompt files are named. Set the prompts."
  git -C "$checkout" cat-file -e "$base^{commit}" 2>/dev/null ||
    git -C "$checkout" fetch --quiet --depth 1 origin -- "$base"
  work=$(mktemp -d)
  mkdir "$work/base"
  git -C "$checkout" archive "$base" | tar -x -C "$work/base"
  git -C "$checkout" diff -z --name-status --find-renames --diff-filter=AMRT "$base" HEAD \
    -- "${prompts[@]}" >"$work/changes"
  local count=0
  while IFS= read -rd '' status && IFS= read -rd '' old; do
    new=$old
    if [[ $status == R* ]]; then IFS= read -rd '' new; fi
    if [[ $status == A ]]; then
      printf 'Not gated, as it is new and has no recorded traffic: %q\n' "$new"
    elif [[ $status != R100 ]]; then
      mkdir -p "$work/$((++count))"
      git -C "$checkout" show "HEAD:$new" >"$work/$count/${new##*/}"
      flag --prompt "$work/base/$old=$work/$count/${new##*/}"
    fi
  done <"$work/changes"
  if [[ $count -eq 0 ]]; then
    echo "This change edits no prompt file."
    return
  fi
  flag --budget "${SWAPGATE_BUDGET:-}"
  cd "$work/base"
  SWAPGATE_DATA_DIR=$work/data "$swapgate" compare --suite "${SWAPGATE_SUITE_FILE:-}" \
    --out "$out/receipt.json" "${flags[@]}"
}

prompts=()
while IFS= read -r line; do
  if [[ -n $line ]]; then prompts+=("$line"); fi
done <<<"${SWAPGATE_PROMPTS:-}"
flag --candidate "${SWAPGATE_CANDIDATE:-}"
flag --baseline "${SWAPGATE_BASELINE:-}"
flag --fail-under "${SWAPGATE_FAIL_UNDER:-}"
flag --max-regression "${SWAPGATE_MAX_REGRESSION:-}"

# Bash ignores `set -e` in a command whose status is tested, so the status is read afterwards.
set +e
(
  set -e
  case ${SWAPGATE_MODE:-latest} in
  latest) latest ;;
  prompts) edited_prompts ;;
  *) refuse "The mode must be latest or prompts." ;;
  esac
)
code=$?
set -e
if [[ -f receipt.json ]]; then
  "$swapgate" report receipt.json --out report.md --out report.html --out junit.xml
fi
exit "$code"
