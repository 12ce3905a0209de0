#!/usr/bin/env bash
# shellcheck source=docs/findings/arrow.sh
source "$(dirname "$0")/../arrow.sh"
compile_with_arrow "$(dirname "$0")/handler.cc" -g -fsanitize=address || exit
! ./program refuse 2>&1 | sed 's/^SUMMARY/FAULT/' | grep 'FAULT.*double-free'
