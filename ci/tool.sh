# shellcheck shell=bash
# Runs the program in ci/riffle_tools that is named like the calling script, in the caller's folder.
caller_folder=$PWD
# shellcheck source=ci/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=ci/install.sh
source ci/install.sh

have python3 || apt_install python3 || fail 3 "needs python3, version 3.10 or later"
use_cached_toolchain
export PYTHONPATH=$PWD/ci
cd "$caller_folder" || exit 3
exec python3 -B -m "riffle_tools.$(basename "$0")" "$@"
