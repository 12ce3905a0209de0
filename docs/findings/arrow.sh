# shellcheck shell=bash
# What the arrow-* folders share. A reproducer takes Arrow's prefix from ARROW, and its Python from
# ARROW_PYTHON.

# For prepare.sh. ci/setup adds riffle's Arrow targets to the build, unless one was named.
use_libarrow() {
  export ARROW=${cache:?}/arrow-25.0.0
  packages g++
  conda_install "$ARROW" libarrow=25.0.0 || fail 3 "Arrow needs micromamba, mamba or conda"
  [[ -n ${build:-} || ${action:?} == reproduce ]] || "${root:?}/ci/setup" --arrow
}

# For prepare.sh: use_pyarrow SCRIPT...
use_pyarrow() {
  local prefix=${cache:?}/pyarrow-25.0.0
  conda_install "$prefix" {pyarrow-core,libarrow-dataset}=25.0.0 python=3.13 ||
    fail 3 "pyarrow needs micromamba, mamba or conda"
  ln -sfn "$prefix" pyarrow
  cp "$@" .
  export ARROW_PYTHON=$prefix/bin/python
}

# For reproduce.sh: compile_with_arrow SOURCE FLAG..., into ./program.
compile_with_arrow() {
  g++ -std=c++20 -pthread "$@" -o program \
    -I"${ARROW:?}/include" -L"$ARROW/lib" -Wl,-rpath,"$ARROW/lib" -larrow
}
