#!/usr/bin/env bash
# shellcheck source=docs/findings/arrow.sh
source "$(dirname "$0")/../arrow.sh"
compile_with_arrow "$(dirname "$0")/readahead_ends_early.cc" && ./program
