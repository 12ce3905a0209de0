# shellcheck shell=bash
packages tabix
numbers
