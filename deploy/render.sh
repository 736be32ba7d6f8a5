#!/usr/bin/env bash
# Usage: render.sh CHART
# Prints a chart's defaults as plain YAML, without its CRDs and without Helm's comments and label.

set -euo pipefail

name=$(helm show chart "$1" | sed -n 's/^name: //p')
helm template "$name" "$1" --namespace flotilla-system --set crds.enabled=false |
  grep -v -e '^# Source: ' -e '^ *app.kubernetes.io/managed-by: Helm$' -e '^$'
