# shellcheck shell=bash disable=SC2034,SC2154

go_main=controllers/redis-controller/cmd/redis-agent
tags=dev
