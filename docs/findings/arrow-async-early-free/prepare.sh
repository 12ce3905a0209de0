# shellcheck shell=bash
# shellcheck source=docs/findings/arrow.sh
source "${here:?}/../arrow.sh"
use_libarrow
