#!/usr/bin/env bash
# Keeps the report in one pull-request comment. The audit's result stands whether or not that works.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

case "$INPUT_COMMENT" in
    true) [[ -n $PULL_REQUEST ]] || exit 0 ;;
    false) exit 0 ;;
    *) fail "the input 'comment' must be true or false" ;;
esac

page_size=100
issues=repos/$GITHUB_REPOSITORY/issues
key=$(printf '%s\0' "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$INPUT_ARGS" "$INPUT_COMMENT_KEY" | sha256)
marker="<!-- tfaudit ${key:0:16} -->"

# api PATH [CURL OPTION]...  The token goes on standard input, where other processes cannot see it.
api() {
    curl --fail --silent --show-error --globoff --max-time 60 --header @- \
        --header 'Accept: application/vnd.github+json' --url "$GITHUB_API_URL/$1" "${@:2}" \
        <<<"Authorization: Bearer $INPUT_TOKEN"
}

# The ID of the earlier comment, or nothing. One that another person pasted the marker into is left alone.
earlier_comment() {
    local login page comments id
    # Only a person's token has a user.
    login=$(api user 2>/dev/null | jq -j .login) || login=
    for ((page = 1; ; page++)); do
        comments=$(api "$issues/$PULL_REQUEST/comments?per_page=$page_size&page=$page") || return
        id=$(jq -j --arg marker "$marker" --arg login "$login" '
            map(select(if $login == "" then .user.type == "Bot" else .user.login == $login end))
            | map(select(.body // "" | startswith($marker)))
            | .[0].id // empty' <<<"$comments") || return
        if [[ -n $id || $(jq -j length <<<"$comments") -lt $page_size ]]; then
            echo "$id"
            return
        fi
    done
}

body() {
    echo "$marker"
    if [[ -n $REPORT ]]; then
        cat "$REPORT"
    else
        echo "**tfaudit: the audit did not finish.**"
    fi
    printf '\n[Log](%s)\n' "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
}

write_comment() {
    local id request method=POST path=$issues/$PULL_REQUEST/comments
    id=$(earlier_comment) || return
    if [[ -n $id ]]; then
        method=PATCH path=$issues/comments/$id
    fi
    request=$(mktemp "$RUNNER_TEMP/tfaudit.XXXXXX") || return
    body | jq --raw-input --slurp '{body: .}' >"$request" || return
    api "$path" --request "$method" --header 'Content-Type: application/json' --data-binary "@$request" >/dev/null
}

write_comment ||
    echo "::warning title=tfaudit::cannot write the comment: it needs 'pull-requests: write', which a pull request from a fork never has"
