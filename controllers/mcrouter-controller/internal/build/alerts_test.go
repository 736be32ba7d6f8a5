package build_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = DescribeTable("The alerts fire for their faults alone", func(ctx SpecContext, engine v1alpha1.Engine, up string) {
	const of = "Mcrouter shop/edge: "
	first, second := up+`{job="shop/mcrouter-edge",pod="a"}`, up+`{job="shop/mcrouter-edge",pod="b"}`
	backends := func(reason string) string {
		return `flotilla_resource_condition{kind="Mcrouter",namespace="shop",name="edge",type="BackendsReachable",reason="` + reason + `"}`
	}
	some, all := backends(build.SomeDown), backends(build.AllDown)
	condition := func(reason string) map[string]string {
		return map[string]string{"kind": "Mcrouter", "type": "BackendsReachable", "reason": reason}
	}
	router := build.Router{Mcrouter: &v1alpha1.Mcrouter{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "edge"}}}

	var tests []kittest.AlertTest
	if engine == v1alpha1.EngineMemcachedProxy {
		const commands = `memcached_commands_total{job="shop/mcrouter-edge",pod="a",status="miss",command=`
		tests = append(tests, kittest.AlertTest{
			Alert: "McrouterWritesDropped",
			Fires: []kittest.Firing{{
				When: "one is dropped", Series: kittest.Series{commands + `"delete"}`: "0 0 1"}, After: 3 * time.Minute,
				Summary: of + "writes sent with noreply have failed, so old values may be served",
			}},
			DoesNotFire: map[string]kittest.Series{
				"some were dropped long ago": {commands + `"delete"}`: "7"},
				"reads miss":                 {commands + `"get"}`: "0 5 9"},
			},
		})
	}

	tests = append(tests, kittest.AlertTest{
		Alert: "McrouterDown",
		Fires: []kittest.Firing{{
			When: "one router is down", Series: kittest.Series{first: "0", second: "1"}, After: 2 * time.Minute,
			Labels: map[string]string{"job": "shop/mcrouter-edge", "pod": "a"}, Summary: of + "router a does not answer",
		}},
		DoesNotFire: map[string]kittest.Series{"a restart": {first: "1 0 0 1"}},
	}, kittest.AlertTest{
		Alert: "McrouterUnavailable",
		Fires: []kittest.Firing{
			{When: "both are down", Series: kittest.Series{first: "0", second: "0"}, After: 5 * time.Minute, Summary: of + "no router answers"},
			{When: "nothing is scraped", After: 5 * time.Minute, Summary: of + "no router answers"},
		},
		DoesNotFire: map[string]kittest.Series{"one is left": {first: "0", second: "1"}},
	}, kittest.AlertTest{
		Alert: "McrouterAllBackendsDown",
		Fires: []kittest.Firing{{
			When: "all are down", Series: kittest.Series{all: "1"}, After: 2 * time.Minute, Labels: condition(build.AllDown), Summary: of + "no server can be reached",
		}},
		DoesNotFire: map[string]kittest.Series{"some are back in time": {all: "1 1 stale", some: "_ _ 1"}},
	}, kittest.AlertTest{
		Alert: "McrouterBackendDown",
		Fires: []kittest.Firing{{
			When: "some are down", Series: kittest.Series{some: "1"}, After: 5 * time.Minute, Labels: condition(build.SomeDown), Summary: of + "some servers cannot be reached",
		}},
		DoesNotFire: map[string]kittest.Series{"a server restarts": {some: "1x3 stale"}, "the critical alert covers it": {all: "1"}},
	})
	kittest.ExpectAlerts(ctx, router.Monitoring(engine).PrometheusRule(nil), tests...)
}, Entry(nil, v1alpha1.EngineMemcachedProxy, "memcached_up"), Entry(nil, v1alpha1.EngineMcrouter, "mcrouter_up"))
