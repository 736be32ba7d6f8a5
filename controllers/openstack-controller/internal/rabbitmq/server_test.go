package rabbitmq_test

import (
	"encoding/json"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/rabbitmq"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

func newServer(username, seed string) rabbitmq.Server {
	broker := &v1alpha1.Rabbitmq{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "heat"}}
	return rabbitmq.Server{Rabbitmq: broker, Username: username, Password: "password", Seed: seed}
}

var _ = Describe("A broker", func() {
	It("has a long cookie of its own, which only its Secret shows", func() {
		cookie := string(newServer("a", "one").Config().Data["erlang-cookie"])
		Expect(cookie).To(HaveLen(64))
		Expect(string(newServer("a", "two").Config().Data["erlang-cookie"])).NotTo(Equal(cookie))
		Expect(newServer("a", "one").Deployment().String()).NotTo(ContainSubstring(cookie))
	})

	It("lets only its current user log in", func() {
		config := &corev1.Secret{}
		for _, username := range []string{"a", "b", "c", "a"} {
			server := newServer(username, "seed")
			server.FormerUsernames = rabbitmq.FormerUsernames(config, username)
			config = server.Config()
		}

		var defined struct{ Users []map[string]string }
		Expect(json.Unmarshal(config.Data["definitions.json"], &defined)).To(Succeed())
		hashes := map[string]string{}
		for _, user := range defined.Users {
			hashes[user["name"]] = user["password_hash"]
		}
		Expect(hashes).To(HaveKeyWithValue("a", Not(BeEmpty())))
		Expect(hashes).To(And(HaveKeyWithValue("b", ""), HaveKeyWithValue("c", "")))
	})

	It("has alerts that fire only for their own faults", func(ctx SpecContext) {
		const (
			prefix = "Rabbitmq ns/heat: "
			target = `{job="ns/rabbitmq-heat",pod="a"}`
			up     = "up" + target
		)
		alarms := func(memory, disk string) kittest.Series {
			return kittest.Series{
				"rabbitmq_alarms_memory_used_watermark" + target:     memory,
				"rabbitmq_alarms_free_disk_space_watermark" + target: disk,
			}
		}
		down := func(when string, series kittest.Series) kittest.Firing {
			return kittest.Firing{
				When:    when,
				Series:  series,
				After:   5 * time.Minute,
				Summary: prefix + "the server does not answer",
			}
		}
		blocked := func(when string, series kittest.Series) kittest.Firing {
			return kittest.Firing{
				When:    when,
				Series:  series,
				After:   2 * time.Minute,
				Labels:  map[string]string{"job": "ns/rabbitmq-heat", "pod": "a"},
				Summary: prefix + "the server is short of memory or disk, and blocks publishers",
			}
		}

		kittest.ExpectAlerts(ctx, newServer("a", "seed").Monitoring().PrometheusRule(nil), kittest.AlertTest{
			Alert:       "RabbitmqDown",
			Fires:       []kittest.Firing{down("scrapes fail", kittest.Series{up: "0"}), down("there is no pod", nil)},
			DoesNotFire: map[string]kittest.Series{"a restart": {up: "1 0x3 1"}},
		}, kittest.AlertTest{
			Alert: "RabbitmqBlocked",
			Fires: []kittest.Firing{
				blocked("memory is short", alarms("1", "0")),
				blocked("disk is short", alarms("0", "1")),
			},
			DoesNotFire: map[string]kittest.Series{"a burst": alarms("1 0", "0")},
		})
	})
})

var _ = DescribeTable("The node that restarts to join the others again",
	func(expected int, nodesSeen ...int) {
		Expect(rabbitmq.LeftBehind(nodesSeen)).To(Equal(expected))
	},
	Entry("is the one that is alone", 2, 2, 2, 1),
	Entry("is none in a whole cluster", -1, 3, 3, 3),
	Entry("is none while one does not answer", -1, 0, 2, 1),
	Entry("is none without a majority", -1, 1, 1, 1),
)
