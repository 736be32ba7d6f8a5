# shellcheck shell=bash disable=SC2034,SC2154

from=base
# The second tag gives rollout tests another image to move to.
tags="dev next"
