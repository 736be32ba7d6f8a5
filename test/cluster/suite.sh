#!/usr/bin/env bash
# Usage: suite.sh e2e|cloud|faults|upgrade CONTROLLER...
# Runs a Ginkgo suite against the cluster, which has to be up. These variables adjust it:
#
#   FOCUS    a regular expression that selects specs by their text
#   LABELS   a Ginkgo label filter, such as slow or '!slow'; with FLOTILLA_QUICK, the default is '!slow'
#   PROCS    how many processes run e2e, by default 2; the other suites always use one
#   RUNS     how often faults measures each event, by default 10
#   SEED     the seed for the order of the specs; it is fixed by default, so that a failure can be repeated

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

suite=${1:?Usage: suite.sh e2e|cloud|faults|upgrade CONTROLLER...}
shift

# The ginkgo command runs a binary in the folder that holds it. Like test/e2e, this folder is two levels
# below the repository's root, so the suite's relative paths work in both.
binaries=$state/suites

procs=1
if [ "$suite" = e2e ]; then
  procs=${PROCS:-2}
fi
[[ $procs =~ ^[1-9][0-9]*$ ]] || die "PROCS is '$procs': set it to a number from 1 up."

labels=${LABELS:-}
if [ -z "$labels" ] && [ -n "${FLOTILLA_QUICK:-}" ]; then
  labels='!slow'
fi

if [ -z "${FLOTILLA_STRICT:-}" ]; then
  labels="${labels:+($labels) && }!strict"
fi

# This runs outside the isolated network, which cannot download modules.
compile() {
  mkdir -p "$binaries"
  go test -C "$root/test/$suite" -c -o "$binaries/$suite.test" .
  go build -C "$root/deploy" -o "$binaries/kubectl-flotilla" ./kubectl-flotilla
  if [ "$procs" -gt 1 ]; then
    # Building it inside the module gives it the same version as the library.
    go build -C "$root/test" -o "$binaries/ginkgo" github.com/onsi/ginkgo/v2/ginkgo
  fi
}

# provide_test_dependencies CONTROLLER installs the packages, and loads the images, that only its specs need.
provide_test_dependencies() {
  describe_controller "$1"
  if [ -n "$test_packages" ] && on_package_route; then
    xargs "$scripts/host.sh" <<<"$test_packages"
  fi
  if [ -n "$test_tools" ]; then
    xargs "$scripts/tools.sh" <<<"$test_tools"
  fi
  if [ -n "$spread_images" ] && [ "$suite" = faults ]; then
    xargs -n 1 "$scripts/image.sh" <<<"$spread_images"
    EVERY_NODE=yes xargs "$scripts/load.sh" <<<"$spread_images"
  fi
  if [ -n "$test_images" ]; then
    xargs -n 1 "$scripts/image.sh" <<<"$test_images"
    xargs "$scripts/load.sh" <<<"$test_images"
  fi
}

use_go
step "compile-$suite" "Compiling the $suite suite" compile

choose_route
for name; do
  provide_test_dependencies "$name"
done
if [ "$suite" = e2e ]; then
  "$scripts/image.sh" prometheus
  "$scripts/load.sh" prometheus
fi

# These have no prefix yet, because the ginkgo command and the test binary each want another.
options=(v timeout=4h fail-on-empty silence-skips "seed=${SEED:-1}")
if [ ! -t 1 ]; then
  options+=(no-color)
fi
if [ -n "${FOCUS:-}" ]; then
  options+=("focus=$FOCUS")
fi
if [ -n "$labels" ]; then
  options+=("label-filter=$labels")
fi

if [ "$procs" -gt 1 ]; then
  command=("$binaries/ginkgo" run "--procs=$procs" "${options[@]/#/--}" "$binaries/$suite.test")
else
  command=("$binaries/$suite.test" "${options[@]/#/-ginkgo.}")
fi
if [ "$suite" = faults ]; then
  command+=("-runs=${RUNS:-10}")
fi

enter_cluster
export FLOTILLA_CONTROLLERS=$* FLOTILLA_CACHE PATH=$binaries:$PATH
cd "$root/test/$suite"
exec in-cluster-network "${command[@]}"
