# shellcheck shell=bash disable=SC2034,SC2154

go_main=controllers/openstack-controller/cmd/mariadb-agent
tags=dev
