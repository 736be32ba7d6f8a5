# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$traefik_version
tags=dev

stage() { stage_tools traefik; }
