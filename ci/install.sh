# shellcheck shell=bash
# Installing what ci/packages lists: with apt where there is root, or else from conda-forge.

find_clang() {
  local name
  for name in "${CC:-}" clang-19 clang-20 clang-21 clang-22 clang; do
    have "$name" || continue
    [[ "$("$name" --version 2>/dev/null)" == *clang* ]] || continue
    (("$("$name" -dumpversion | cut -d. -f1)" >= 19)) || continue
    command -v "$name"
    return 0
  done
  return 1
}

# is_present PROBE
is_present() {
  local clang names
  clang=$(find_clang) || clang=false
  case $1 in
    clang) [[ $clang != false ]] ;;
    runtimes) [[ $clang != false && -n "$(find "$("$clang" -print-resource-dir)/lib/" -name 'libclang_rt.fuzzer*' 2>/dev/null)" ]] ;;
    symbolizer) [[ -x "$("$clang" -print-prog-name=llvm-symbolizer)" ]] ;;
    program:*)
      IFS=, read -ra names <<<"${1#program:}"
      first_of "${names[@]}" >/dev/null
      ;;
    module:*) python3 -c "import ${1#module:}" 2>/dev/null ;;
    header:*)
      [[ $clang == "${cache:?}"/* && -f "$cache/toolchain/include/${1#header:}" ]] ||
        echo "#include <${1#header:}>" | "$(first_of "$clang" cc | grep -v false || echo cc)" -E - >/dev/null 2>&1
      ;;
  esac
}

# missing SETS: the Debian names of what is absent. SETS is a pattern such as 'build|extra'.
missing() {
  local set probe debian
  while read -r set probe debian _; do
    if [[ $set =~ ^($1)$ ]] && ! is_present "$probe"; then echo "$debian"; fi
  done <ci/packages
}

apt_install() {
  local as_root=()
  have apt-get || return 1
  if ((EUID != 0)); then
    have sudo && sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n)
  fi
  show "${as_root[@]}" apt-get update -qq &&
    show "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
      --no-install-recommends "$@" >/dev/null
}

take_conda_toolchain() {
  local packages
  read -ra packages <<<"$(awk '/^(build|extra)/ { for (i = 4; i <= NF; i++) printf "%s ", $i }' ci/packages)"
  conda_install "$cache/toolchain" "${packages[@]}" || return 1
  use_cached_toolchain
}

# install_packages SETS
install_packages() {
  local absent
  use_cached_toolchain
  mapfile -t absent < <(missing "$1")
  ((${#absent[@]} > 0)) || return 0
  apt_install "${absent[@]}" || true
  [[ -z "$(missing build)" ]] || take_conda_toolchain || true

  mapfile -t absent < <(missing build)
  ((${#absent[@]} == 0)) ||
    fail 3 "missing, and installing needs root with apt, or micromamba, mamba or conda: ${absent[*]}"
  mapfile -t absent < <(missing "$1")
  ((${#absent[@]} == 0)) || skip "these could not be installed, so what needs them is left out: ${absent[*]}"
}

# Databricks' driver loads ES modules with `require`, which Debian 12's Node cannot.
install_node() {
  [[ $(node --print process.features.require_module 2>/dev/null) == true ]] ||
    conda_install "$cache/node" nodejs=22 ||
    skip "Databricks' driver needs Node 20.19 or later, or micromamba, mamba or conda to install it"
  use_cached_toolchain
}

# Debian has no ruff or actionlint.
install_linters() {
  { have ruff && have mypy && have actionlint; } || conda_install "$cache/lint" ruff mypy actionlint ||
    skip "ruff, mypy and actionlint come from conda-forge, which needs micromamba, mamba or conda"
}
