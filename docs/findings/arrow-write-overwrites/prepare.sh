# shellcheck shell=bash
# shellcheck source=docs/findings/arrow.sh
source "${here:?}/../arrow.sh"
use_pyarrow "$here/write_again.py"
mkdir -p full && echo precious >full/part-0.arrow
