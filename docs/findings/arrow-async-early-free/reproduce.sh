#!/usr/bin/env bash
# shellcheck source=docs/findings/arrow.sh
source "$(dirname "$0")/../arrow.sh"
compile_with_arrow "$(dirname "$0")/../arrow-async-double-free/handler.cc" -g -fsanitize=address || exit
! ./program read 2>&1 | sed 's/^SUMMARY/FAULT/' | grep 'FAULT.*use-after-free'
