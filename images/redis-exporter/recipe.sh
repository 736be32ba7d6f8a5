# shellcheck shell=bash disable=SC2034,SC2154

go_tool=redis_exporter
tags=dev
