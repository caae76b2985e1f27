#!/usr/bin/env bash
# Runs `tfaudit check` for annotations and the step summary, and exits as it does.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

folder=$(mktemp -d "$RUNNER_TEMP/tfaudit.XXXXXX")
report=$folder/report.md
command=(tfaudit check --format github --report "markdown=$report")

if [[ $INPUT_ARGS =~ [^[:space:]] ]]; then
    # xargs honours quotes as a shell does, and expands nothing.
    xargs printf '%s\0' <<<"$INPUT_ARGS" >"$folder/arguments" ||
        fail "the input 'args' has a quote that is not closed"
    while IFS= read -r -d '' argument; do
        command+=("$argument")
    done <"$folder/arguments"
fi

status=0
"${command[@]}" || status=$?

echo "exit-code=$status" >>"$GITHUB_OUTPUT"
if [[ $status != 2 && -s $report ]]; then
    echo "markdown=$report" >>"$GITHUB_OUTPUT"
    cat "$report" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
