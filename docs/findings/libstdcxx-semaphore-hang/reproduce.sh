#!/usr/bin/env bash
g++ -std=c++20 -pthread "$(dirname "$0")/delayed.cc" -o delayed && ./delayed
