package build_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const summaryPrefix = "Mcrouter shop/edge: "

// routerAlertTests returns the tests of the alerts on an exporter's metric for "the router answers".
func routerAlertTests(upMetric string) []kittest.AlertTest {
	podA := upMetric + `{job="shop/mcrouter-edge",pod="a"}`
	podB := upMetric + `{job="shop/mcrouter-edge",pod="b"}`

	down := kittest.AlertTest{
		Alert: "McrouterDown",
		Fires: []kittest.Firing{{
			When:    "one router is down",
			Series:  kittest.Series{podA: "0", podB: "1"},
			After:   2 * time.Minute,
			Labels:  map[string]string{"job": "shop/mcrouter-edge", "pod": "a"},
			Summary: summaryPrefix + "router a does not answer",
		}},
		DoesNotFire: map[string]kittest.Series{"a router restarts": {podA: "1 0 0 1"}},
	}
	unavailable := kittest.AlertTest{
		Alert: "McrouterUnavailable",
		Fires: []kittest.Firing{
			{
				When:    "both routers are down",
				Series:  kittest.Series{podA: "0", podB: "0"},
				After:   5 * time.Minute,
				Summary: summaryPrefix + "no router answers",
			},
			{
				When:    "nothing is scraped",
				After:   5 * time.Minute,
				Summary: summaryPrefix + "no router answers",
			},
		},
		DoesNotFire: map[string]kittest.Series{"one router is left": {podA: "0", podB: "1"}},
	}
	return []kittest.AlertTest{down, unavailable}
}

// backendAlertTests returns the tests of the alerts on the condition BackendsReachable.
func backendAlertTests() []kittest.AlertTest {
	const series = `flotilla_resource_condition` +
		`{kind="Mcrouter",namespace="shop",name="edge",type="BackendsReachable",reason=%q}`
	someDown := fmt.Sprintf(series, "SomeDown")
	allDown := fmt.Sprintf(series, "AllDown")
	labelsFor := func(reason string) map[string]string {
		return map[string]string{"kind": "Mcrouter", "type": "BackendsReachable", "reason": reason}
	}

	all := kittest.AlertTest{
		Alert: "McrouterAllBackendsDown",
		Fires: []kittest.Firing{{
			When:    "all servers are down",
			Series:  kittest.Series{allDown: "1"},
			After:   2 * time.Minute,
			Labels:  labelsFor("AllDown"),
			Summary: summaryPrefix + "no server can be reached",
		}},
		DoesNotFire: map[string]kittest.Series{"some are back in time": {allDown: "1 1 stale", someDown: "_ _ 1"}},
	}
	some := kittest.AlertTest{
		Alert: "McrouterBackendDown",
		Fires: []kittest.Firing{{
			When:    "some servers are down",
			Series:  kittest.Series{someDown: "1"},
			After:   5 * time.Minute,
			Labels:  labelsFor("SomeDown"),
			Summary: summaryPrefix + "some servers cannot be reached",
		}},
		DoesNotFire: map[string]kittest.Series{
			"a server restarts":            {someDown: "1x3 stale"},
			"the critical alert covers it": {allDown: "1"},
		},
	}
	return []kittest.AlertTest{all, some}
}

func droppedWritesAlertTest() kittest.AlertTest {
	const series = `memcached_commands_total{job="shop/mcrouter-edge",pod="a",status="miss",command=%q}`
	deleteMisses := fmt.Sprintf(series, "delete")
	getMisses := fmt.Sprintf(series, "get")

	return kittest.AlertTest{
		Alert: "McrouterWritesDropped",
		Fires: []kittest.Firing{{
			When:    "a write is dropped",
			Series:  kittest.Series{deleteMisses: "0 0 1"},
			After:   3 * time.Minute,
			Summary: summaryPrefix + "writes sent with noreply have failed, so old values may be served",
		}},
		DoesNotFire: map[string]kittest.Series{
			"writes were dropped long ago": {deleteMisses: "7"},
			"reads miss":                   {getMisses: "0 5 9"},
		},
	}
}

var _ = DescribeTable("Each alert fires for its own fault, and for no other",
	func(ctx SpecContext, engineName v1alpha1.Engine, upMetric string) {
		tests := append(routerAlertTests(upMetric), backendAlertTests()...)
		if engineName == v1alpha1.EngineMemcachedProxy {
			tests = append(tests, droppedWritesAlertTest())
		}

		rules := newRouter().Monitoring(engineName).PrometheusRule(nil)
		kittest.ExpectAlerts(ctx, rules, tests...)
	},
	Entry(nil, v1alpha1.EngineMemcachedProxy, "memcached_up"),
	Entry(nil, v1alpha1.EngineMcrouter, "mcrouter_up"),
)
