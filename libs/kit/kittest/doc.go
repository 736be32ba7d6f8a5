// Package kittest helps Ginkgo suites test a controller against a real API server.
//
// [Start] starts a [Cluster], and [Cluster.Run] runs a controller in it with the permissions of its
// generated role. Nothing runs pods there, so a spec starts real servers with [StartServer], and
// stands in for Kubernetes with [Cluster.RunPod] and [Cluster.RollOut]. [Await] waits for a
// condition, and [Controller.ExpectNoWrites] checks that a settled resource causes no writes.
// [ExpectAlerts] tests alerting rules.
//
// The helpers fail the spec instead of returning errors. test/example-controller/main_test.go is a
// short example.
package kittest
