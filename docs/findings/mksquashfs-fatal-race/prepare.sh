# shellcheck shell=bash
packages squashfs-tools
mkdir -p tree
seq 1000 >tree/numbers
touch -d @0 tree tree/numbers
