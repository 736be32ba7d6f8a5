# shellcheck shell=bash disable=SC2034,SC2154

from=openstack-base
tags="dev next"
workers_only=yes
