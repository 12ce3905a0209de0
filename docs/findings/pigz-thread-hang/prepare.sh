# shellcheck shell=bash
packages pigz
numbers
