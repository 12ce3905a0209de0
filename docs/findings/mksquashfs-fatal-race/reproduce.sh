#!/usr/bin/env bash
mkdir tree && seq 1000 >tree/numbers && umask 777
# In a user namespace with no mapping, even root must heed a file's mode.
strace -f -o /dev/null -e inject=unlink:delay_exit=5s \
  unshare -U mksquashfs tree image -no-fragments -processors 1 -quiet -no-progress || exit 0
[[ -e image ]] || { echo "FAULT: exit 0, and there is no image" && exit 1; }
