package convert

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// The RedisFailover's name follows these in the names of its Services.
const (
	sentinelPrefix = "rfs-"
	masterPrefix   = "rfrm-"
	replicasPrefix = "rfrs-"
)

// importCommands are those that an import sends to the source.
var importCommands = []string{"CLIENT", "CONFIG", "INFO", "PSYNC", "REPLCONF"}

// carryImport tells the cluster where the source is, and keeps the clients' password.
func (c *conversion) carryImport() {
	host := sentinelPrefix + c.sourceName
	if c.cluster.Namespace != "" {
		host += "." + c.cluster.Namespace + ".svc"
	}

	masterName := protocol.MasterName
	if take(&c.rest.Spec.Sentinel.DisableMyMaster) {
		masterName = c.sourceName
	}
	if masterName != protocol.MasterName {
		c.leaveOut("spec.sentinel.disableMyMaster", fmt.Sprintf("the new Sentinels know the master only as %s; "+
			"clients that ask for %s must change at the cut-over", protocol.MasterName, masterName))
	}

	spec := &c.cluster.Spec
	spec.Import = &v1beta1.Import{Sentinel: &v1beta1.ImportSentinel{
		Address:    v1beta1.HostPort(fmt.Sprintf("%s:%d", host, protocol.SentinelPort)),
		MasterName: masterName,
	}}
	if secret := take(&c.rest.Spec.Auth.SecretPath); secret != "" {
		spec.PasswordSecretRef = &v1beta1.SecretKey{Name: secret, Key: "password"}
		spec.Import.PasswordSecretRef = spec.PasswordSecretRef
	}
}

// carryServices keeps the names and ports that clients use.
func (c *conversion) carryServices() {
	services := &c.cluster.Spec.Services
	if annotations := take(&c.rest.Spec.Redis.ServiceAnnotations); len(annotations) > 0 {
		services.Master.Annotations = annotations
		services.Replicas.Annotations = annotations
	}

	if len(validation.IsDNS1035Label(masterPrefix+c.sourceName)) > 0 {
		c.note("metadata.name", "cannot be part of a Service's name, so the cluster has no aliases; "+
			"correct spec.import.sentinel.address")
		return
	}

	port := int32(take(&c.rest.Spec.Redis.Port))
	if port == protocol.RedisPort {
		port = 0
	}
	if port != 0 {
		c.note("spec.redis.port", fmt.Sprintf("kept for the aliases only; the pods listen on %d, "+
			"so allow that port in network policies", protocol.RedisPort))
	}
	services.Aliases = []v1beta1.Alias{
		{Name: sentinelPrefix + c.sourceName, Role: v1beta1.AliasSentinel},
		{Name: masterPrefix + c.sourceName, Role: v1beta1.AliasMaster, Port: port},
		{Name: replicasPrefix + c.sourceName, Role: v1beta1.AliasReplicas, Port: port},
	}
}

// noteRenamedCommands leaves out the new names, which serve as passwords.
func (c *conversion) noteRenamedCommands() {
	for i, rename := range take(&c.rest.Spec.Redis.CustomCommandRenames) {
		advice := "commands keep their names; to forbid one, use spec.defaultUser.rules"
		if command := strings.ToUpper(rename.From); slices.Contains(importCommands, command) {
			advice = "a renamed " + command + " stops the import; give it back its name in the RedisFailover first"
		}
		c.leaveOut(itemPath("spec.redis.customCommandRenames", i), advice)
	}
}
