#!/usr/bin/env bash
service=$(dirname "$0")/../service
"$service/serve" thrift gone python3 "$service/client.py" thrift
