#!/usr/bin/env bash
# Downloads the release for this runner, checks it, and puts it on the PATH of later steps.
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

case "$RUNNER_OS-$RUNNER_ARCH" in
    Linux-X64) target=x86_64-unknown-linux-musl ;;
    Linux-ARM64) target=aarch64-unknown-linux-musl ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-X64) target=x86_64-pc-windows-msvc ;;
    *) fail "no release is built for $RUNNER_OS on $RUNNER_ARCH; install tfaudit with cargo" ;;
esac

own_version=$(awk -F '"' '/^version = / { print $2; exit }' "$GITHUB_ACTION_PATH/Cargo.toml")
version=${INPUT_VERSION:-$own_version}
version=${version#v}
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]] ||
    fail "the input 'version' is not a version; write it as 1.2.3"

releases=${INPUT_RELEASES:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download}
archive=tfaudit-$target.tar.gz

download() {
    curl --fail --silent --show-error --location --globoff --retry 3 --max-time 300 \
        --output "$1" --url "${releases%/}/v$version/$1" ||
        fail "cannot download $1 of v$version; check that this release exists and is public"
}

folder=$(mktemp -d "$RUNNER_TEMP/tfaudit.XXXXXX")
cd "$folder" || exit
download "$archive"

expected=$(tr 'A-F' 'a-f' <<<"$INPUT_SHA256")
if [[ -z $expected ]]; then
    download "tfaudit-$target.sha256"
    # On Windows, sha256sum puts a star before the name.
    expected=$(awk -v name="$archive" '$2 == name || $2 == "*" name { print $1 }' "tfaudit-$target.sha256")
fi
[[ $(sha256 <"$archive") == "$expected" ]] ||
    fail "$archive of v$version does not have the expected checksum, so it was not installed"

tar -xzf "$archive"
echo "$folder" >>"$GITHUB_PATH"
