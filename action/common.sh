# shellcheck shell=bash
# What the action's steps share.
set -euo pipefail

fail() {
    echo "::error title=tfaudit::$1"
    exit 2
}

# The digest of standard input. macOS may lack sha256sum.
sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}
