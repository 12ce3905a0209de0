#!/usr/bin/env bash
service=$(dirname "$0")/../service
"$service/serve" thrift gone node "$service/client.js"
