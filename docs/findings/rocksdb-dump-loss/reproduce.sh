#!/usr/bin/env bash
seq 1000 | sed 's/.*/key& ==> value&/' | ldb --db=rocks --create_if_missing load --compact || exit
tables=(rocks/*.sst)
printf damage | dd of="${tables[0]}" bs=1 seek=4000 conv=notrunc status=none
ldb --db=rocks dump >dumped || exit 0
keys=$(grep -c '==>' dumped)
((keys == 1000)) || { echo "FAULT: exit 0, and the dump has $keys of 1000 keys" && exit 1; }
