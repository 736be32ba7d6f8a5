# shellcheck shell=bash disable=SC2034,SC2154

from=base
go_main=controllers/openstack-controller/cmd/openstack-backup
tags=dev
workers_only=yes
