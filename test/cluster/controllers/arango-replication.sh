# shellcheck shell=bash disable=SC2034,SC2154

client_images=syncmaster-double

# The script applies the example itself, after it has started the doubles.
example=''
proof_script=$scripts/prove-arango.sh
