# shellcheck shell=bash disable=SC2034,SC2154

from=base
go_main=controllers/redis-controller/cmd/redis-backup
tags=dev
