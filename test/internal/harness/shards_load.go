package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/test/internal/load"
)

// ShardClients are cluster clients in a sandbox.
type ShardClients struct {
	loadClient
	address string
}

// Clients returns clients that have the default user's password, and start from the Service. They have its address,
// because DNS can be 30 s behind.
func (r *Sharded) Clients() ShardClients {
	GinkgoHelper()
	service := Fetch[corev1.Service](r.Namespace, cmp.Or(r.Spec.ServiceName, r.Name))
	settings := load.Settings{Passwords: []string{r.Password}}
	return ShardClients{loadClient{box: r.Box, settings: settings}, service.Spec.ClusterIP + ":6379"}
}

// ClientsOf returns clients that know only a user's connection Secret, and follow its changes.
func (r *Sharded) ClientsOf(user string) ShardClients {
	GinkgoHelper()
	secret := r.ConnectionSecret(user)
	address := net.JoinHostPort(string(secret.Data["host"]), string(secret.Data["port"]))
	return ShardClients{loadClient{box: r.Box, settings: load.Settings{Secret: secret.Data}, secret: secret}, address}
}

// Fill writes keys that ExpectData can check.
func (c ShardClients) Fill(data load.Data) {
	GinkgoHelper()
	c.runWithData("fill", data)
}

// ExpectData checks the value of every key that Fill wrote.
func (c ShardClients) ExpectData(data load.Data) {
	GinkgoHelper()
	c.runWithData("verify", data)
}

func (c ShardClients) runWithData(action string, data load.Data) {
	GinkgoHelper()
	c.settings.Data = data
	settings, err := json.Marshal(c.settings)
	Expect(err).NotTo(HaveOccurred())

	command := c.box.Client("shards", action, c.address)
	command.Stdin = bytes.NewReader(settings)
	command.Stderr = nil
	output, err := command.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// UnderLoad runs action while the clients write to every slot, and returns what they saw.
func (c ShardClients) UnderLoad(action func()) load.ShardResult {
	GinkgoHelper()
	stop := startClient[load.ShardResult](c.loadClient, "shards", "write", c.address)
	action()
	result := stop()

	GinkgoWriter.Printf("%d writes: %+v\n", result.Acknowledged, result.Total())
	if len(result.Lost) > 0 {
		GinkgoWriter.Printf("Some of the lost writes: %+v\n", result.Lost[:min(10, len(result.Lost))])
	}
	return result
}

// ExpectNothingLost checks that a load lost no write, no increment and no login.
func ExpectNothingLost(result load.ShardResult) {
	GinkgoHelper()
	Expect(result.Total().Lost).To(BeZero(), "acknowledged writes were lost")
	Expect(result.MissingIncrements).To(BeZero(), "acknowledged increments are missing")
	Expect(result.UndoneIncrements).To(BeZero(), "acknowledged increments were undone")
	Expect(result.FailedLogins).To(BeZero(), "clients were refused, or could not verify a server")
}

// ExpectNoLostWrites runs action while clients write, lets the cluster settle, and checks that it has every write
// that was acknowledged.
func (r *Sharded) ExpectNoLostWrites(clients ShardClients, action func()) {
	GinkgoHelper()
	ExpectNothingLost(clients.UnderLoad(func() {
		action()
		r.Settle()
	}))
}
