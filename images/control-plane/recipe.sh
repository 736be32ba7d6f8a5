# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$kubernetes_version

stage() {
  stage_tools kube-apiserver kube-controller-manager kube-scheduler kube-proxy
}
