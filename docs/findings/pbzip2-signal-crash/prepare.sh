# shellcheck shell=bash
packages pbzip2
seq 1000 >few-numbers
