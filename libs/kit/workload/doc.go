// Package workload builds and inspects the workloads of every Flotilla controller.
//
// To build one, start at [Template], which adds the shared defaults and the user's settings to a
// pod, and at [Image], which picks a container's image. containers.go and objects.go have the other
// common parts, such as probes and Services.
//
// pods.go and rollout.go say what state the pods are in, in messages that are fit for a condition.
// claims.go and unbound_claims.go look after the PersistentVolumeClaims of a StatefulSet.
package workload
