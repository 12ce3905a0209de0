#!/usr/bin/env bash
service=$(dirname "$0")/../service
"$service/serve" snowflake gone python3 "$service/client.py" snowflake
