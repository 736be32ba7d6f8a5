package service

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// eventDefinitions give an instance's events the same traits as under openstack-operator.
const eventDefinitions = `- event_type: compute.instance.*
  traits:
    resource_id: {fields: payload.instance_id}
    instance_type: {fields: payload.instance_type}
    state: {fields: payload.state}
    created_at: {fields: payload.created_at, type: datetime}
    deleted_at: {fields: payload.deleted_at, type: datetime}
`

// hasTCPConnection succeeds if the pod has an established TCP connection.
const hasTCPConnection = `cat /proc/net/tcp* | awk '$4 == "01" { up = 1 } END { exit !up }'`

// ceilometer turns Nova's notifications into events, and publishes them.
var ceilometer = &Service{
	Name:        "ceilometer",
	Section:     ceilometerSection,
	Warnings:    ceilometerWarnings,
	Needs:       Needs{NotificationsFrom: nova},
	ConfigFile:  "ceilometer.conf",
	Configure:   configureCeilometer,
	CheckConfig: checkTransports,
	Files: func(c Context) map[string]string {
		return map[string]string{
			"event_pipeline.yaml":    eventPipeline(c.Cloud.Spec.Ceilometer.Publishers),
			"event_definitions.yaml": eventDefinitions,
		}
	},
	Steps: steps(upgradeCheck("ceilometer-status")),
	Processes: []Process{{
		Name:     "ceilometer-agent-notification",
		Instance: "ceilometer",
		Command:  command("ceilometer-agent-notification"),
		// The agent has no API, but is connected to a broker whenever it works.
		ReadinessCommand: []string{"sh", "-c", hasTCPConnection},
		// The autoscaler's target is a share of the CPU request.
		Resources: new(workload.DefaultResources("200m", "256Mi", "1Gi")),
	}},
	ReadyNote: func(c Context) string {
		if len(c.Cloud.Spec.Ceilometer.Publishers) > 0 {
			return ""
		}
		return "events go to the agent's log only, until spec.ceilometer.publishers names a receiver"
	},
}

func ceilometerWarnings(spec *v1alpha1.OpenStackSpec) []string {
	var warnings []string
	if spec.Ceilometer.DBURI != "" {
		warnings = append(warnings, "ceilometer.dbUri has no effect; "+
			"run the event collector yourself, and name it in ceilometer.publishers")
	}
	if len(spec.Ceilometer.Transports) == 0 && spec.Nova == nil {
		warnings = append(warnings, "ceilometer has no Nova and no transports to listen to, "+
			"unless settings or Secret ceilometer-config name a broker")
	}
	return warnings
}

func ceilometerSection(spec *v1alpha1.OpenStackSpec) *Section {
	given := spec.Ceilometer
	if given == nil {
		return nil
	}
	return &Section{
		OsloService: v1alpha1.OsloService{ServicePods: given.ServicePods, Settings: given.Settings},
		MaxReplicas: cmp.Or(given.MaxReplicas, max(10, given.Replicas)),
	}
}

func configureCeilometer(c Context) oslo.File {
	transports := []string{withDurableQueues(c.NotificationsURL)}
	transports = append(transports, c.Cloud.Spec.Ceilometer.Transports...)
	return oslo.File{"notification": {
		"messaging_urls": strings.Join(transports, "\n"),
		"pipelines":      "event",
		"workers":        strconv.Itoa(c.Workers()),
		// An event that could not be published stays in the broker.
		"ack_on_event_error": "false",
	}}
}

// withDurableQueues makes the queues of one transport durable, as Nova's are. The option is not set
// for the whole agent, because the publishers on the user's other transports may refuse it.
func withDurableQueues(transport string) string {
	switch {
	case transport == "" || strings.Contains(transport, "amqp_durable_queues="):
		return transport
	case strings.Contains(transport, "?"):
		return transport + "&amqp_durable_queues=true"
	default:
		return transport + "?amqp_durable_queues=true"
	}
}

// checkTransports refuses an agent without a broker, which would look for one on localhost.
func checkTransports(_ Context, file string) error {
	transport, _ := oslo.Lookup(file, "notification", "messaging_urls")
	if transport == "" {
		return errors.New("transports is empty, and the cloud has no Nova to listen to; name a broker")
	}
	return nil
}

// pipelinePart is a source or a sink in event_pipeline.yaml.
type pipelinePart struct {
	Name       string   `json:"name"`
	Events     []string `json:"events,omitempty"`
	Sinks      []string `json:"sinks,omitempty"`
	Publishers []string `json:"publishers,omitempty"`
}

// eventPipeline sends every event to publishers, or to the log if there are none.
func eventPipeline(publishers []string) string {
	if len(publishers) == 0 {
		publishers = []string{"file:///dev/stdout?json"}
	}
	pipeline := map[string][]pipelinePart{
		"sources": {{Name: "all", Events: []string{"*"}, Sinks: []string{"publishers"}}},
		"sinks":   {{Name: "publishers", Publishers: publishers}},
	}

	// JSON is valid YAML, and encoding these types cannot fail.
	text, _ := json.Marshal(pipeline)
	return string(text) + "\n"
}
