package build_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("The alerts fire for their faults alone", func() {
	const of = "OpenStack ns/cloud: "

	It("in a cloud", func(ctx SpecContext) {
		condition := func(name, status, reason string) kittest.Series {
			return kittest.Series{
				fmt.Sprintf(`flotilla_resource_condition{kind="OpenStack",namespace="ns",name="cloud",type=%q,status=%q,reason=%q}`, name, status, reason): "1",
			}
		}
		stale, failing, fresh := condition("BackupReady", "False", "Stale"), condition("BackupReady", "False", "BackupFailed"), condition("BackupReady", "True", "Ready")

		kittest.ExpectAlerts(ctx, build.CloudMonitoring(cloud("keystone: {}")).PrometheusRule(nil), kittest.AlertTest{
			Alert: "OpenStackServiceDown",
			Fires: []kittest.Firing{{
				When: "Glance is down", Series: condition("GlanceReady", "False", "PodCannotStart"), After: 15 * time.Minute,
				Labels: map[string]string{"type": "GlanceReady"}, Summary: of + "GlanceReady is false",
			}},
			DoesNotFire: map[string]kittest.Series{
				"it answers":                       condition("GlanceReady", "True", "Ready"),
				"the cloud is suspended":           condition("GlanceReady", "Unknown", "Suspended"),
				"only the whole is not Ready":      condition("Ready", "False", "Retrying"),
				"backups have alerts of their own": stale,
			},
		}, kittest.AlertTest{
			Alert: "OpenStackStalled",
			Fires: []kittest.Firing{{
				When: "it is stalled", Series: condition("Stalled", "True", "InvalidSpec"), After: 15 * time.Minute,
				Labels: map[string]string{"reason": "InvalidSpec"}, Summary: of + "the cloud waits for a person: InvalidSpec",
			}},
			DoesNotFire: map[string]kittest.Series{"it is not": condition("Stalled", "False", "Ready"), "it is busy": condition("Reconciling", "True", "Retrying")},
		}, kittest.AlertTest{
			Alert:       "OpenStackBackupStale",
			Fires:       []kittest.Firing{{When: "backups are missed", Series: stale, After: 15 * time.Minute, Summary: of + "a database has missed its backups"}},
			DoesNotFire: map[string]kittest.Series{"they are fresh": fresh, "another fault": failing},
		}, kittest.AlertTest{
			Alert: "OpenStackBackupIncomplete",
			Fires: []kittest.Firing{{
				When: "another fault", Series: failing, After: 30 * time.Minute,
				Labels: map[string]string{"reason": "BackupFailed"}, Summary: of + "something is not being backed up: BackupFailed",
			}},
			DoesNotFire: map[string]kittest.Series{"they are fresh": fresh, "the critical alert covers it": stale},
		})
	})

	It("on its hypervisors", func(ctx SpecContext) {
		rules := all[*monitoringv1.PrometheusRule]("keystone: {}, libvirtd_exporter: {}")
		Expect(rules).To(HaveLen(2), "the cloud's and the exporter's")
		Expect(rules).To(HaveKey("libvirtd-exporter"))
		node := func(pod, libvirt, qemu string) string {
			return fmt.Sprintf(`libvirtd_info{job="ns/libvirtd-exporter",pod=%q,driver="QEMU",version=%q,driver_version=%q}`, pod, libvirt, qemu)
		}
		differ := func(when, other string) kittest.Firing {
			return kittest.Firing{
				When: when, Series: kittest.Series{node("a", "11", "10"): "1", other: "1"},
				After: 15 * time.Minute, Summary: of + "the hypervisors run different versions of libvirt or QEMU",
			}
		}
		kittest.ExpectAlerts(ctx, rules["libvirtd-exporter"], kittest.AlertTest{
			Alert: "VirtualizationDriverMismatch",
			Fires: []kittest.Firing{differ("libvirt differs", node("b", "9", "10")), differ("QEMU differs", node("b", "11", "7"))},
			DoesNotFire: map[string]kittest.Series{
				"a short upgrade": {node("a", "11", "10"): "1", node("b", "9", "10"): "1x10 stale", node("b", "11", "10"): "_x11 1"},
			},
		})
	})

	It("in a broker", func(ctx SpecContext) {
		const (
			of     = "Rabbitmq ns/heat: "
			server = `{job="ns/rabbitmq-heat",pod="a"}`
			up     = "up" + server
		)
		alarms := func(memory, disk string) kittest.Series {
			return kittest.Series{"rabbitmq_alarms_memory_used_watermark" + server: memory, "rabbitmq_alarms_free_disk_space_watermark" + server: disk}
		}
		blocked := func(when string, series kittest.Series) kittest.Firing {
			return kittest.Firing{
				When: when, Series: series, After: 2 * time.Minute, Labels: map[string]string{"job": "ns/rabbitmq-heat", "pod": "a"},
				Summary: of + "the server is short of memory or disk, and blocks publishers",
			}
		}
		broker := build.Broker{Rabbitmq: &v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "heat"}}}

		kittest.ExpectAlerts(ctx, broker.Monitoring().PrometheusRule(nil), kittest.AlertTest{
			Alert: "RabbitmqDown",
			Fires: []kittest.Firing{
				{When: "scrapes fail", Series: kittest.Series{up: "0"}, After: 5 * time.Minute, Summary: of + "the server does not answer"},
				{When: "there is no pod", After: 5 * time.Minute, Summary: of + "the server does not answer"},
			},
			DoesNotFire: map[string]kittest.Series{"a restart": {up: "1 0x3 1"}},
		}, kittest.AlertTest{
			Alert:       "RabbitmqBlocked",
			Fires:       []kittest.Firing{blocked("memory is short", alarms("1", "0")), blocked("disk is short", alarms("0", "1"))},
			DoesNotFire: map[string]kittest.Series{"a burst": alarms("1 0", "0")},
		})
	})
})
