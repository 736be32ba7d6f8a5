# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$coredns_version

stage() {
  stage_tools coredns
}
