# shellcheck shell=bash disable=SC2034
# Variables and functions that the scripts in this folder share. Start reading the scripts at up.sh.
# All of them have to run on macOS too, which has bash 3.2 and BSD tools.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scripts=$root/test/cluster
state=$root/.cluster

# shellcheck source=test/cluster/versions.sh
. "$scripts/versions.sh"

export FLOTILLA_CACHE=${FLOTILLA_CACHE:-$HOME/.cache/flotilla}
if [[ $FLOTILLA_CACHE != /* ]]; then
  FLOTILLA_CACHE=$PWD/$FLOTILLA_CACHE
fi

# A shell that has sourced .cluster/env has wrappers on its PATH that enter the isolated network.
# Builds cannot run there, so the wrappers are left out until enter_cluster.
PATH=$FLOTILLA_CACHE/bin:$(tr : '\n' <<<"$PATH" | grep -v '/\.cluster/bin$' | paste -s -d : -)

cluster=flotilla
control_plane=$cluster-control-plane
worker_names="$cluster-worker $cluster-worker2"
node_names="$control_plane $worker_names"
isolated_network=/run/netns/$cluster
saved_sysctls=/run/$cluster-sysctls
repository=localhost/flotilla

# --- General helpers

die() {
  echo "$*" >&2
  exit 1
}

# need COMMAND WHAT stops the script unless COMMAND is installed.
need() {
  command -v "$1" >/dev/null || die "$1 is missing: install $2."
}

sha256() {
  if command -v sha256sum >/dev/null; then
    sha256sum "$@"
  else
    shasum -a 256 "$@"
  fi
}

# digest prints a short hash of standard input.
digest() {
  sha256 - | cut -c1-16
}

# unique_lines prints the first occurrence of each line that is not empty.
unique_lines() {
  awk 'NF && !seen[$0]++'
}

# with_lock NAME COMMAND... runs COMMAND once no other user of the cache holds the lock NAME.
# The kernel frees the lock when its holder dies. Perl takes it, because macOS has no flock(1).
with_lock() {
  hold_lock LOCK_EX "$@"
}

# with_shared_lock NAME COMMAND... excludes only those that use with_lock.
with_shared_lock() {
  hold_lock LOCK_SH "$@"
}

hold_lock() {
  local mode=$1
  local file=$FLOTILLA_CACHE/locks/$2
  shift 2
  need perl Perl
  mkdir -p "${file%/*}"

  (
    exec 9>"$file"
    perl -MFcntl=:flock -e "flock STDIN, $mode"' or die "cannot lock: $!\n"' <&9
    # A daemon that COMMAND leaves running must not inherit the lock.
    "$@" 9>&-
  )
}

# time_left prints how long up.sh still needs, if that is what is running. A phase that takes longer than expected
# counts as nearly done.
time_left() {
  if [ -z "${FLOTILLA_PHASE_END:-}" ]; then
    return 0
  fi

  local in_phase=$((FLOTILLA_PHASE_END - $(date +%s)))
  local seconds=$((FLOTILLA_LATER_SECONDS + (in_phase > 10 ? in_phase : 10)))
  echo " (about $(((seconds + 59) / 60)) min left)"
}

# step NAME TITLE COMMAND... prints TITLE, and runs COMMAND with its output in the log NAME.
# If COMMAND fails, it prints the end of the log and stops the script.
step() {
  local log=$FLOTILLA_CACHE/logs/$1.log
  local title=$2
  local status
  shift 2
  mkdir -p "${log%/*}"
  echo "- $title$(time_left)"

  # Testing the status with || or if would switch off errexit inside COMMAND.
  set +e
  (
    set -e
    "$@"
  ) >"$log" 2>&1
  status=$?
  set -e

  if [ $status -ne 0 ]; then
    tail -n 40 "$log" >&2
    die "Failed: $title. The whole log is $log."
  fi
}

# use_go gives every build, test and linter the same settings, so that they share one build cache.
use_go() {
  need go "Go 1.26 or later"
  export CGO_ENABLED=0
  export GOWORK=off

  GOFLAGS=$(go env GOFLAGS)
  if [[ " $GOFLAGS " != *" -trimpath "* ]]; then
    GOFLAGS="${GOFLAGS:+$GOFLAGS }-trimpath"
  fi
  export GOFLAGS
}

# go_alone ARGUMENT... runs go when no other script is compiling. Two builds at once would each compile the libraries
# that they share. The compiler also saves a sixth of its time by collecting garbage less often.
go_alone() {
  GOGC=400 with_lock go go "$@"
}

# --- The route and the container engine. docs/development.md describes the two routes.

docker_answers() {
  [ -n "$(docker version --format '{{.Server.Version}}' 2>/dev/null)" ]
}

# choose_route sets FLOTILLA_ROUTE, and exports it so that all scripts of one run agree.
choose_route() {
  if [ -z "${FLOTILLA_ROUTE:-}" ]; then
    if [ -e $isolated_network ]; then
      FLOTILLA_ROUTE=packages
    elif docker_answers; then
      FLOTILLA_ROUTE=docker
    elif [ "$(uname -s)" = Linux ]; then
      FLOTILLA_ROUTE=packages
    else
      die "No Docker engine answers: install Docker and start it."
    fi
  fi

  case $FLOTILLA_ROUTE in
  docker | packages) export FLOTILLA_ROUTE ;;
  *) die "FLOTILLA_ROUTE is '$FLOTILLA_ROUTE': set it to docker or packages." ;;
  esac
}

# on_package_route succeeds once choose_route has chosen that route.
on_package_route() {
  [ "${FLOTILLA_ROUTE:-}" = packages ]
}

# choose_engine sets $engine to the container engine of the route.
choose_engine() {
  choose_route
  if on_package_route; then
    engine=podman
    export CONTAINERS_CONF=$scripts/config/containers.conf
  else
    engine=docker
  fi
}

# require_engine is choose_engine, and also makes sure that the engine can be used.
require_engine() {
  choose_engine
  if on_package_route; then
    [ "$(id -u)" = 0 ] || die "No Docker engine is in use: install Docker and start it, or run this as root on Debian."
    "$scripts/host.sh"
  else
    docker_answers || die "No Docker engine answers: install Docker and start it."
  fi
}

# --- The cluster

# nodes prints the names of the node containers, running or not.
nodes() {
  $engine ps --all --filter label=io.x-k8s.kind.cluster=$cluster --format '{{.Names}}'
}

has_nodes() {
  command -v "$engine" >/dev/null && [ -n "$(nodes)" ]
}

# enter_cluster makes kubectl, helm, kind and the engine reach the cluster for the rest of the script.
enter_cluster() {
  choose_engine
  # shellcheck source=/dev/null
  . "$state/env"
}

# start_client NAMESPACE CLOUD [IMAGE] starts a pod that has the variables of the cloud's admin.
# The pod's name is the last word of the image's, so "client" by default.
start_client() {
  local namespace=$1
  local cloud=$2
  local image=${3:-openstack-client}
  local pod=${image##*-}

  kubectl apply --namespace "$namespace" --filename - >/dev/null <<END
apiVersion: v1
kind: Pod
metadata: {name: $pod}
spec:
  terminationGracePeriodSeconds: 1
  securityContext: {sysctls: [{name: net.ipv4.ping_group_range, value: 0 65534}]}
  containers:
    - name: client
      image: $repository/$image:dev
      envFrom: [{secretRef: {name: $cloud-admin}}]
      # Without a request, a busy node would stop it for seconds, which would look like the cloud's silence.
      resources: {requests: {cpu: 50m}}
      volumeMounts: [{name: admin, mountPath: /etc/openstack}]
  volumes: [{name: admin, secret: {secretName: $cloud-admin}}]
END
  kubectl wait --namespace "$namespace" --for=condition=Ready --timeout=3m "pod/$pod" >/dev/null
}

# --- Controllers and their images

# image_tag NAME prints the content hash that image.sh last gave the image.
image_tag() {
  cat "$state/images/$1"
}

# check_controllers NAME... stops the script unless each is a controller.
check_controllers() {
  local name known
  for name; do
    if [ ! -f "$scripts/controllers/$name.sh" ]; then
      known=$(cd "$scripts/controllers" && echo *.sh | sed 's/\.sh//g')
      die "There is no controller named '$name': choose from $known."
    fi
  done
}

# describe_controller NAME sets the variables of controllers/NAME.sh. docs/development.md explains them.
describe_controller() {
  needs=''
  own_images=''
  workload_images=''
  client_images=''
  default_images=''
  test_images=''
  test_packages=''
  test_tools=''
  spread_images=''
  example=basic
  proof=''
  proof_script=''
  build_seconds=20
  start_seconds=15

  # shellcheck source=/dev/null
  . "$scripts/controllers/$1.sh"
}

# selected NAME succeeds if that controller is in $controllers. The files in controllers/ use it.
selected() {
  [[ " ${controllers:-} " == *" $1 "* ]]
}

# example_of CONTROLLER EXAMPLE prints the example's path, in the release at FLOTILLA_DIST if that is set.
example_of() {
  if [ -n "${FLOTILLA_DIST:-}" ]; then
    echo "$FLOTILLA_DIST/$1-controller/example-$2.yaml"
  else
    echo "$root/deploy/$1-controller/examples/$2.yaml"
  fi
}

# with_needs CONTROLLER... prints those controllers, each after the ones that it needs.
with_needs() {
  local controller
  for controller; do
    describe_controller "$controller"
    tr ' ' '\n' <<<"$needs $controller"
  done | unique_lines
}

# images_for CONTROLLER... prints the images that are built locally for those controllers.
images_for() {
  local controller pair
  for controller in $(with_needs "$@"); do
    describe_controller "$controller"
    echo "$controller-controller"
    echo test-client
    for pair in $own_images $client_images; do
      echo "${pair#*=}"
    done
    if on_package_route; then
      tr ' ' '\n' <<<"$workload_images"
    fi
  done | unique_lines
}
