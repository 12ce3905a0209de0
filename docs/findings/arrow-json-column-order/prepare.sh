# shellcheck shell=bash
# shellcheck source=docs/findings/arrow.sh
source "${here:?}/../arrow.sh"
use_pyarrow "$here/json_columns.py"
