# shellcheck shell=bash
# What the scripts in this folder share. Sourcing it moves to the root of the checkout.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools from conda-forge go here, so they need no root and outlast the checkout.
cache="${XDG_CACHE_HOME:-$HOME/.cache}/riffle"

say() { printf '== %s\n' "$*" >&2; }

fail() {
  printf '%s: %s\n' "$0" "$2" >&2
  exit "$1"
}

# Prints a command, then runs it.
show() {
  printf '$ %s\n' "$*" >&2
  "$@"
}

have() { command -v "$1" >/dev/null 2>&1; }

# Prints the first of the named programs that is there.
first_of() {
  local name
  for name in "$@"; do
    if command -v "$name" 2>/dev/null; then return 0; fi
  done
  return 1
}

# A check that cannot run says so. In CI that is a failure.
skip() {
  [[ -z "${CI:-}" ]] || fail 1 "CI skips nothing, but $1"
  say "skipped: $1"
}

# conda_install FOLDER PACKAGE...: does nothing if FOLDER already has just these.
conda_install() {
  local folder=$1 tool
  shift
  [[ "$(cat "$folder/.riffle-packages" 2>/dev/null)" != "$*" ]] || return 0
  tool=$(first_of micromamba mamba conda) || return 1
  local verb=create
  [[ ! -d "$folder/conda-meta" ]] || verb=install
  show "$tool" "$verb" --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 ||
    return 1
  echo "$*" >"$folder/.riffle-packages"
}

# Puts the toolchain and the Node from conda-forge first in PATH, if ci/setup has had to take them.
use_cached_toolchain() {
  local name
  for name in node toolchain; do
    [[ ! -f "$cache/$name/.riffle-packages" ]] || export PATH="$cache/$name/bin:$PATH"
  done
}
