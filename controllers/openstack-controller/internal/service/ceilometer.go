package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// eventDefinitions give an instance's events the traits that the predecessor's had.
const eventDefinitions = `- event_type: compute.instance.*
  traits:
    resource_id: {fields: payload.instance_id}
    instance_type: {fields: payload.instance_type}
    state: {fields: payload.state}
    created_at: {fields: payload.created_at, type: datetime}
    deleted_at: {fields: payload.deleted_at, type: datetime}
`

var ceilometer = &Service{
	Name: "ceilometer",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		own := spec.Ceilometer
		if own == nil {
			return nil
		}
		return &Section{
			OsloService: v1alpha1.OsloService{ServicePods: own.ServicePods, Settings: own.Settings},
			MaxReplicas: cmp.Or(own.MaxReplicas, max(10, own.Replicas)),
		}
	},
	Needs:      Needs{Notifications: true},
	ConfigFile: "ceilometer.conf",
	Configure: func(c Context) oslo.File {
		urls := slices.Concat([]string{durably(c.Notifications)}, c.Cloud.Spec.Ceilometer.Transports)
		return oslo.File{"notification": {
			"messaging_urls": strings.Join(urls, "\n"), "pipelines": "event", "workers": c.Workers(),
			// An event that could not be published stays in the broker.
			"ack_on_event_error": "false",
		}}
	},
	// Left to itself, the agent would look for a broker on localhost.
	Check: func(_ Context, file string) error {
		if url, _ := oslo.Lookup(file, "notification", "messaging_urls"); url == "" {
			return errors.New("transports is empty, and the cloud has no Nova to listen to; name a broker")
		}
		return nil
	},
	Files: func(c Context) map[string]string {
		publishers := c.Cloud.Spec.Ceilometer.Publishers
		if len(publishers) == 0 {
			publishers = []string{"file:///dev/stdout?json"}
		}
		// JSON is YAML, and nothing in it can fail to encode.
		pipeline, _ := json.Marshal(map[string][]pipelinePart{
			"sources": {{Name: "all", Events: []string{"*"}, Sinks: []string{"publishers"}}},
			"sinks":   {{Name: "publishers", Publishers: publishers}},
		})
		return map[string]string{"event_pipeline.yaml": string(pipeline) + "\n", "event_definitions.yaml": eventDefinitions}
	},
	Steps: steps(upgradeCheck("ceilometer-status")),
	Processes: []Process{{
		Name: "ceilometer-agent-notification", Instance: "ceilometer", Command: command("ceilometer-agent-notification"),
		// It serves nothing to ask, but is connected to a broker when it works.
		Probe: []string{"sh", "-c", `cat /proc/net/tcp* | awk '$4 == "01" { up = 1 } END { exit !up }'`},
		// The autoscaler measures against the request.
		Resources: new(workload.DefaultResources("200m", "256Mi", "1Gi")),
	}},
	Remark: func(c Context) string {
		if own := c.Cloud.Spec.Ceilometer; len(own.Publishers) == 0 {
			return "events go to the agent's log only, until spec.ceilometer.publishers names a receiver"
		}
		return ""
	},
}

// durably has the queues of one transport be durable, as Nova's are. The agent's other transports are not ours, and
// their publishers may refuse that.
func durably(transport string) string {
	switch {
	case transport == "" || strings.Contains(transport, "amqp_durable_queues="):
		return transport
	case strings.Contains(transport, "?"):
		return transport + "&amqp_durable_queues=true"
	}
	return transport + "?amqp_durable_queues=true"
}

type pipelinePart struct {
	Name       string   `json:"name"`
	Events     []string `json:"events,omitempty"`
	Sinks      []string `json:"sinks,omitempty"`
	Publishers []string `json:"publishers,omitempty"`
}
