# shellcheck shell=bash
packages pixz
numbers
