#!/usr/bin/env bash
echo text | zstd -o missing/folder.zst
(($? != 128 + 11)) || { echo "FAULT: zstd died of SIGSEGV" && exit 1; }
