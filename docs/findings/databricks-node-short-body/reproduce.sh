#!/usr/bin/env bash
service=$(dirname "$0")/../service
"$service/serve" thrift short node "$service/client.js"
