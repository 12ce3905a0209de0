#!/usr/bin/env bash
service=$(dirname "$0")/../service
"$service/serve" thrift gone java --add-opens=java.base/java.nio=ALL-UNNAMED "$service/Client.java"
