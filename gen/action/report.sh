#!/usr/bin/env bash
# Runs the tests if asked to, adds the results, and writes the job summary whether or not that worked.
# Runs on the bash 3.2 of macOS, where `set -u` rejects empty arrays.
# shellcheck disable=SC2153 # action.yml sets the INPUT_ variables
set -o pipefail

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
error() { echo "::error title=testlore::$1"; }

# read_lines fills the array `lines` with the lines of a text, trimmed, and without the blank ones.
read_lines() {
  lines=()
  local line
  while read -r line; do
    if [[ -n $line ]]; then lines+=("$line"); fi
  done <<<"${1//$'\r'/}"
}

# restore_artifacts fills the site with the earlier reports, and with this job's failed attempt.
restore_artifacts() {
  if ! INPUT_TOKEN=$INPUT_TOKEN INPUT_BINARY=$INPUT_BINARY INPUT_ARTIFACT_NAME=$INPUT_ARTIFACT_NAME \
    bash "$GITHUB_ACTION_PATH/gen/action/restore.sh" "$site" "$scratch"; then
    error 'The earlier reports could not be listed. The job needs "permissions: actions: read".'
    status=1
  fi
  if [[ -f $failed_attempt/manifest.json ]] && ! "$INPUT_BINARY" add "--site=$site" -- "$failed_attempt"; then
    echo "::warning title=testlore::The report of this job's last attempt could not be merged."
  fi
}

# run_tests sets the verdict. A cancelled job signals only this shell, which passes that on.
run_tests() {
  local path paths=() pid
  for path in "${results[@]}"; do paths+=("--results=$path"); done
  "$INPUT_BINARY" run "--site=$site" "${paths[@]}" "${identity[@]}" "${add_args[@]}" "${check_args[@]}" \
    -- bash --noprofile --norc -eo pipefail -c "$INPUT_RUN" &
  pid=$!
  trap 'kill -INT "$pid"' INT
  trap 'kill -TERM "$pid"' TERM
  while kill -0 "$pid" 2>/dev/null; do wait "$pid"; done
  wait "$pid"
  verdict=$?
}

# check sets the verdict, and succeeds if there is one, good or bad.
check() {
  "$INPUT_BINARY" check --format=markdown "${check_args[@]}" "$@" >"$scratch/summary.md"
  verdict=$?
  ((verdict < 2))
}

# add_and_check takes the results of an earlier step. Those that it cannot add are judged from their files.
add_and_check() {
  local files=("${identity[@]}" -- "${results[@]}")
  if "$INPUT_BINARY" add "--site=$site" "${add_args[@]}" "${files[@]}"; then
    check "--site=$site" "${chosen[@]}" && return
  else
    printf '> [!WARNING]\n> These results were not all added to the history. The log says why.\n\n' >>"$GITHUB_STEP_SUMMARY"
    if is_outsider; then
      echo "::notice title=testlore::This job may not write to the history. Its verdict stands."
    else
      error "The results were not all added to the history. The log above says why."
      status=1
    fi
  fi
  check "--site=$site" "${files[@]}" || check "--site=$scratch/no-history" "${files[@]}"
}

# is_outsider succeeds for a fork's pull request and for Dependabot, whose jobs may only read.
is_outsider() {
  [[ $GITHUB_ACTOR == 'dependabot[bot]' ]] && return
  [[ $GITHUB_EVENT_NAME != pull_request_target ]] &&
    jq --exit-status '.pull_request.head.repo.full_name // empty | . != env.GITHUB_REPOSITORY' "$GITHUB_EVENT_PATH" >/dev/null 2>&1
}

read_lines "$INPUT_RESULTS" && results=("${lines[@]}")
read_lines "$INPUT_ADD_ARGS" && add_args=("${lines[@]}")
read_lines "$INPUT_CHECK_ARGS" && check_args=("${lines[@]}")
only_judges=false
if [[ -z $INPUT_RUN && ${check_args[*]} =~ --pipeline|--expect-job ]]; then only_judges=true; fi
if ((${#results[@]} == 0)) && [[ $only_judges == false ]]; then
  error 'The input "results" is empty. Name the files or the folder that the tests write.'
  exit 1
fi
chosen=(${INPUT_STREAM:+"--stream=$INPUT_STREAM"} ${INPUT_PROJECT:+"--project=$INPUT_PROJECT"})
identity=("${chosen[@]}" ${INPUT_SHARD:+"--shard=$INPUT_SHARD"})
if [[ -z $INPUT_GATE && (-n $INPUT_RUN || ${#results[@]} == 0) ]]; then INPUT_GATE=true; fi

# The tests inherit this environment, less what `testlore run` takes out.
export -n "${!INPUT_@}"
if [[ -n $INPUT_REPORT_URL ]]; then export TESTLORE_REPORT_URL=$INPUT_REPORT_URL; fi
if [[ $INPUT_KEY != from-env ]]; then export TESTLORE_KEY=$INPUT_KEY; fi
# A token that was given wins over the checkout's. The job's own does not: the checkout may have a better one.
if [[ $INPUT_TOKEN != "$INPUT_JOB_TOKEN" ]] || ! git config --get-regexp '^http\..*extraheader$' >/dev/null; then
  export TESTLORE_GIT_TOKEN=$INPUT_TOKEN
fi
# Later steps of this job that call testlore must name the job as this one does.
if [[ -n $GITHUB_ENV ]]; then echo "TESTLORE_MATRIX=${TESTLORE_MATRIX//[$'\r\n']/}" >>"$GITHUB_ENV"; fi

if [[ $INPUT_BINARY == */* && -e $PWD/$INPUT_BINARY ]]; then INPUT_BINARY=$PWD/$INPUT_BINARY; fi
cd "${INPUT_WORKING_DIRECTORY:-.}" || exit 1
scratch=$(mktemp -d "$RUNNER_TEMP/testlore-XXXXXXXX") || exit 1
site=${INPUT_SITE:-$scratch/report}
failed_attempt=$RUNNER_TEMP/testlore-failed-attempt
status=0

if [[ -z $INPUT_SITE ]]; then restore_artifacts; fi
if [[ -n $INPUT_RUN ]]; then
  run_tests
else
  if ((${#results[@]} > 0)); then add_and_check; else check "--site=$site" "${chosen[@]}"; fi
  head -c 1000000 "$scratch/summary.md" >>"$GITHUB_STEP_SUMMARY" # GitHub drops a summary above 1 MiB
fi
if [[ $INPUT_COMMENT == true ]] && ! GITHUB_TOKEN=$INPUT_TOKEN "$INPUT_BINARY" comment "--site=$site"; then
  echo "::warning title=testlore::The pull request's comment was not updated. The log above says why."
fi

if [[ -z $INPUT_SITE && -f $site/manifest.json ]]; then
  output folder "$site"
  output artifact "$INPUT_ARTIFACT_NAME-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT-$RANDOM$RANDOM"
  if ((verdict != 0)) && rm -rf "$failed_attempt" && cp -R "$site" "$failed_attempt"; then output failed-attempt true; fi
fi
if ((verdict == 0)); then output passed true; else output passed false; fi
if ((verdict > 1)) || [[ $verdict == 1 && $INPUT_GATE == true ]]; then status=1; fi
exit "$status"
