#!/usr/bin/env bash
# Usage: prove.sh CONTROLLER...
# Applies each controller's example, and shows from a client inside the cluster that it answers.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# The files in controllers/ read this, through `selected`.
controllers=$*

start_examples() {
  kubectl apply --namespace default "${examples[@]}"
  if ! kubectl wait --namespace default --for=condition=Ready --timeout=20m "${examples[@]}"; then
    kubectl get --namespace default pods
    kubectl get --namespace default "${examples[@]}" \
      --output 'jsonpath={range ..conditions[*]}{.type}={.status}: {.message}{"\n"}{end}'
    return 1
  fi
}

# run_client POD ARGUMENT... runs test-client in a pod, and saves its output as .cluster/POD.
# It reads the log of the finished pod, because attaching to a short-lived one can lose output.
run_client() {
  local pod=$1
  local deadline=$((SECONDS + 180))
  local phase
  shift

  kubectl delete pod --namespace default "$pod" --ignore-not-found --now
  kubectl run --namespace default "$pod" --image "$FLOTILLA_TEST_CLIENT_IMAGE" --restart Never -- "$@"

  while true; do
    phase=$(kubectl get pod --namespace default "$pod" --output 'jsonpath={.status.phase}')
    if [ "$phase" = Succeeded ] || [ "$phase" = Failed ]; then
      break
    fi
    if [ $SECONDS -ge $deadline ]; then
      kubectl describe pod --namespace default "$pod"
      return 1
    fi
    sleep 1
  done

  kubectl logs --namespace default "$pod" | tee "$state/$pod"
  kubectl delete pod --namespace default "$pod"
  [ "$phase" = Succeeded ]
}

# run_script SCRIPT NAME saves the script's output as .cluster/NAME.
run_script() {
  "$1" | tee "$state/$2"
}

enter_cluster

examples=()
for name; do
  describe_controller "$name"
  if [ -n "$example" ]; then
    examples+=(--filename "$(example_of "$name" "$example")")
  fi
done
if [ ${#examples[@]} -gt 0 ]; then
  step examples "Starting the examples" start_examples
fi

for name; do
  describe_controller "$name"
  if [ -n "$proof_script" ]; then
    step "prove-$name" "Running a client in the cluster" run_script "$proof_script" "prove-$name"
  elif [ -n "$proof" ]; then
    read -r -a arguments <<<"$proof"
    step "prove-$name" "Running in the cluster: test-client $proof" run_client "prove-$name" "${arguments[@]}"
  else
    continue
  fi

  echo
  sed 's/^/    /' "$state/prove-$name"
  echo
done
