#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, by the OSS-Fuzz contract. Run it from the root of the checkout.
# Arguments name the targets; with none, it builds all that `riffle fuzz` runs unasked.
set -euo pipefail
: "${CC:?}" "${CXX:?}" "${CFLAGS?}" "${CXXFLAGS?}" "${LIB_FUZZING_ENGINE:?}" "${OUT:?}"

if [[ $CFLAGS == *-fsanitize=memory* ]]; then
  echo "MSan needs all code instrumented, and riffle's scheduler must not be" >&2
  exit 2
fi
build=${WORK:-$PWD}/build-oss-fuzz
out=$(realpath -m "$OUT")
mkdir -p "$out"
goals=("${@/#/target-}")

# The contract's flags go to the code under test and the scenarios. The scheduler and harness must
# stay out of the sanitizer's and the fuzzer's sight, so CMake is not left to find the flags itself.
# The machine that runs the targets has none of the libraries, so they are linked in. Zydis
# comes only as a shared library, so no load is stale there.
env -u CFLAGS -u CXXFLAGS cmake -B "$build" -G Ninja --log-level=WARNING \
  -DCMAKE_C_COMPILER="$CC" -DCMAKE_CXX_COMPILER="$CXX" \
  -DRIFFLE_TESTS=OFF -DRIFFLE_SANITIZERS=none \
  -DRIFFLE_TARGET_FLAGS="$CFLAGS" -DRIFFLE_TARGET_LINK_FLAGS="$CXXFLAGS $LIB_FUZZING_ENGINE" \
  -DRIFFLE_zydis_LIBRARY= -DRIFFLE_jansson_LIBRARY="$("$CC" -print-file-name=libjansson.a)" \
  -DRIFFLE_lz4_LIBRARY="$("$CC" -print-file-name=liblz4.a)"
cmake --build "$build" --target "${goals[@]:-riffle-fuzz-targets}"

for description in "$build"/libexec/riffle/*/target.txt; do
  folder=${description%/*}
  name=${folder##*/}
  cp "$folder/$name-none" "$out/$name"
  printf '[libfuzzer]\nmax_len = 16384\n' >"$out/$name.options"
  if [[ -d corpus/$name ]]; then
    (cd "corpus/$name" && cmake -E tar cf "$out/${name}_seed_corpus.zip" --format=zip -- *)
  fi
done
