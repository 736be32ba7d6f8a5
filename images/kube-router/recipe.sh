# shellcheck shell=bash disable=SC2034,SC2154

from=base
go_tool=kube-router
tags=dev
