# shellcheck shell=bash
# Apache Arrow for ci/setup: installing it, and the CMake settings that point the build at it.

default_arrow_version=25.0.0

# DIR is relative to where the command was typed, which common.sh has just left.
typed_in=$OLDPWD

is_arrow_installed() { [[ -f ${cache:?}/arrow-$1/lib/cmake/Arrow/ArrowConfig.cmake ]]; }
is_arrow_configured() { grep -qs '^Arrow_DIR:[A-Z]*=/' build/CMakeCache.txt; }
have_conda() { first_of micromamba mamba conda >/dev/null; }

# use_arrow VERSION: installs libarrow from conda-forge, unless it is there already.
use_arrow() {
  local prefix="$cache/arrow-$1"
  [[ $1 =~ ^[0-9]+(\.[0-9]+)*$ ]] || fail 2 "\"$1\" is no Arrow version, such as $default_arrow_version"
  if ! is_arrow_installed "$1"; then
    have_conda || fail 3 "installing Arrow needs micromamba, mamba or conda. For your own build of it:
  cmake -B build -DArrow_DIR=PREFIX/lib/cmake/Arrow"
    conda_install "$prefix" "libarrow=$1" || fail 3 "could not install libarrow $1 from conda-forge"
  fi
  settings+=("-DArrow_DIR=$prefix/lib/cmake/Arrow")
}

# The tests want Arrow, but do without it outside CI.
use_arrow_if_possible() {
  is_arrow_configured && return 0
  if is_arrow_installed "$default_arrow_version" ||
    conda_install "$cache/arrow-$default_arrow_version" "libarrow=$default_arrow_version"; then
    use_arrow "$default_arrow_version"
  else
    skip "Arrow comes from conda-forge, which needs micromamba, mamba or conda, and a network"
  fi
}

# arrow_include_dir DIR: the folder that holds arrow/util, given that or a checkout's root.
arrow_include_dir() {
  local root=$1 folder
  [[ $root == /* ]] || root=$typed_in/$root
  for folder in "$root" "$root/src" "$root/cpp/src" "$root/include"; do
    if [[ -f $folder/arrow/util/async_generator.h ]]; then
      realpath "$folder"
      return 0
    fi
  done
  fail 2 "$1 has no arrow/util/async_generator.h, in itself or under src, cpp/src or include"
}

# configure_arrow VERSION INCLUDE_DIR: either may be empty. Headers alone go with the Arrow that the
# build has already; a version alone goes back to the installed headers.
configure_arrow() {
  [[ -n $1 || -n $2 ]] || return 0
  if [[ -n $1 ]] || ! is_arrow_configured; then use_arrow "${1:-$default_arrow_version}"; fi
  settings+=("-DRIFFLE_ARROW_INCLUDE=$2")
}
