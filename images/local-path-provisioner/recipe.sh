# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$local_path_provisioner_version

stage() {
  stage_tools local-path-provisioner
}
