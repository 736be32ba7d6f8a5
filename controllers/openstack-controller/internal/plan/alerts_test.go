package plan_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func conditionSeries(name, status, reason string) kittest.Series {
	const format = `flotilla_resource_condition{kind="OpenStack",namespace="ns",name="cloud",type=%q,status=%q,reason=%q}`
	return kittest.Series{fmt.Sprintf(format, name, status, reason): "1"}
}

func hypervisorSeries(pod, libvirt, qemu string) string {
	const format = `libvirtd_info{job="ns/libvirtd-exporter",pod=%q,driver="QEMU",version=%q,driver_version=%q}`
	return fmt.Sprintf(format, pod, libvirt, qemu)
}

var _ = Describe("Each alert fires only for its own fault", func() {
	const prefix = "OpenStack ns/cloud: "

	It("in a cloud", func(ctx SpecContext) {
		stale := conditionSeries("BackupReady", "False", "Stale")
		failing := conditionSeries("BackupReady", "False", "BackupFailed")
		fresh := conditionSeries("BackupReady", "True", "Ready")
		rule := build.CloudMonitoring(newCloud("keystone: {}")).PrometheusRule(nil)

		kittest.ExpectAlerts(ctx, rule, kittest.AlertTest{
			Alert: "OpenStackServiceDown",
			Fires: []kittest.Firing{{
				When:    "Glance is down",
				Series:  conditionSeries("GlanceReady", "False", "PodCannotStart"),
				After:   15 * time.Minute,
				Labels:  map[string]string{"type": "GlanceReady"},
				Summary: prefix + "GlanceReady is false",
			}},
			DoesNotFire: map[string]kittest.Series{
				"it answers":                       conditionSeries("GlanceReady", "True", "Ready"),
				"the cloud is suspended":           conditionSeries("GlanceReady", "Unknown", "Suspended"),
				"only the whole is not Ready":      conditionSeries("Ready", "False", "Retrying"),
				"backups have alerts of their own": stale,
			},
		}, kittest.AlertTest{
			Alert: "OpenStackStalled",
			Fires: []kittest.Firing{{
				When:    "it is stalled",
				Series:  conditionSeries("Stalled", "True", "InvalidSpec"),
				After:   15 * time.Minute,
				Labels:  map[string]string{"reason": "InvalidSpec"},
				Summary: prefix + "the cloud waits for a person: InvalidSpec",
			}},
			DoesNotFire: map[string]kittest.Series{
				"it is not":  conditionSeries("Stalled", "False", "Ready"),
				"it is busy": conditionSeries("Reconciling", "True", "Retrying"),
			},
		}, kittest.AlertTest{
			Alert: "OpenStackBackupStale",
			Fires: []kittest.Firing{{
				When:    "backups are missed",
				Series:  stale,
				After:   15 * time.Minute,
				Summary: prefix + "a database has missed its backups",
			}},
			DoesNotFire: map[string]kittest.Series{"they are fresh": fresh, "another fault": failing},
		}, kittest.AlertTest{
			Alert: "OpenStackBackupIncomplete",
			Fires: []kittest.Firing{{
				When:    "another fault",
				Series:  failing,
				After:   30 * time.Minute,
				Labels:  map[string]string{"reason": "BackupFailed"},
				Summary: prefix + "something is not being backed up: BackupFailed",
			}},
			DoesNotFire: map[string]kittest.Series{"they are fresh": fresh, "the critical alert covers it": stale},
		})
	})

	It("on its hypervisors", func(ctx SpecContext) {
		rules := planned[*monitoringv1.PrometheusRule]("keystone: {}, libvirtd_exporter: {}")
		Expect(rules).To(HaveLen(2), "the cloud's and the exporter's")
		Expect(rules).To(HaveKey("libvirtd-exporter"))

		mismatch := func(when, other string) kittest.Firing {
			return kittest.Firing{
				When:    when,
				Series:  kittest.Series{hypervisorSeries("a", "11", "10"): "1", other: "1"},
				After:   15 * time.Minute,
				Summary: prefix + "the hypervisors run different versions of libvirt or QEMU",
			}
		}
		kittest.ExpectAlerts(ctx, rules["libvirtd-exporter"], kittest.AlertTest{
			Alert: "VirtualizationDriverMismatch",
			Fires: []kittest.Firing{
				mismatch("libvirt differs", hypervisorSeries("b", "9", "10")),
				mismatch("QEMU differs", hypervisorSeries("b", "11", "7")),
			},
			DoesNotFire: map[string]kittest.Series{
				"a short upgrade": {
					hypervisorSeries("a", "11", "10"): "1",
					hypervisorSeries("b", "9", "10"):  "1x10 stale",
					hypervisorSeries("b", "11", "10"): "_x11 1",
				},
			},
		})
	})
})
