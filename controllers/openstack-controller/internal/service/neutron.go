package service

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	neutronState   = "/var/lib/neutron"
	externalBridge = "br-ex"
)

var neutron = &Service{
	Name:       "neutron",
	Section:    func(spec *v1alpha1.OpenStackSpec) *Section { return apiSection("neutron", spec.Neutron) },
	Needs:      Needs{Databases: oneDatabase("neutron", 25), Cache: true, Broker: "neutron", User: true},
	Keys:       []Key{metadataKey("DEFAULT")},
	After:      []string{openvswitch.Name},
	ConfigFile: "neutron.conf",
	Configure: func(c Context) oslo.File {
		datapath := "system"
		if c.Trial() {
			datapath = "netdev"
		}
		hasNova := map[bool]string{true: "true", false: "false"}[c.Cloud.Spec.Nova != nil]
		internal := c.login("neutron").With(oslo.Section{"endpoint_type": "internal"})
		return oslo.File{
			"DEFAULT": {
				"core_plugin": "ml2", "service_plugins": "router", "state_path": neutronState,
				"api_paste_config": "/etc/neutron/api-paste.ini", "api_workers": c.Workers(), "rpc_workers": c.Workers(),
				"notify_nova_on_port_status_changes": hasNova, "notify_nova_on_port_data_changes": hasNova,
				"interface_driver": "openvswitch", "metadata_workers": c.Workers(),
				"nova_metadata_host": c.Host("nova-metadata"), "nova_metadata_port": "80",
			},
			"nova":           internal,
			"placement":      internal,
			"ml2":            {"type_drivers": "flat,vlan,vxlan", "tenant_network_types": "vxlan", "mechanism_drivers": "openvswitch,l2population", "extension_drivers": "port_security"},
			"ml2_type_vxlan": {"vni_ranges": "1:65535"},
			"ml2_type_vlan":  {"network_vlan_ranges": "public"},
			"ovs":            {"bridge_mappings": "public:" + externalBridge, "datapath_type": datapath, "ovsdb_connection": switchDatabase},
			"securitygroup":  {"firewall_driver": "openvswitch"},
			// The agents are root already.
			"agent": {"tunnel_types": "vxlan", "l2_population": "true", "root_helper": "env"},
		}
	},
	Files: func(Context) map[string]string {
		// The image's own hold sample values, which would win over neutron.conf.
		const empty = "# The options are in neutron.conf.\n"
		return map[string]string{
			"ml2_conf.ini": empty, "l3_agent.ini": empty, "dhcp_agent.ini": empty, "metadata_agent.ini": empty,
			"rootwrap.conf": rootwrap("neutron"),
		}
	},
	MoreConfig: "neutron-ml2-config",
	Mounts:     func(Context) []Mount { return []Mount{{"state", neutronState, scratchVolume()}} },
	Steps: steps(
		upgradeCheck(neutronCommand("neutron-status")...),
		Step{Name: "db-sync", Command: append(neutronCommand("neutron-db-manage"), "upgrade", "heads"), When: Install},
		Step{Name: "db-expand", Command: append(neutronCommand("neutron-db-manage"), "upgrade", "--expand"), When: BeforeRollout},
		Step{Name: "db-contract", Command: append(neutronCommand("neutron-db-manage"), "upgrade", "--contract"), When: AfterRollout},
	),
	Processes: []Process{
		{
			Name: "neutron", Port: 9696, WSGI: "neutron.wsgi.api", Health: "/healthcheck",
			Env: []corev1.EnvVar{{Name: "OS_NEUTRON_CONFIG_FILES", Value: "neutron.conf;ml2_conf.ini"}},
		},
		{Name: "neutron-rpc-server", Command: command(neutronCommand("neutron-rpc-server")...)},
		{Name: "neutron-periodic-workers", Command: command(neutronCommand("neutron-periodic-workers")...), Single: true},
		switchAgent(),
		neutronAgent("l3", NetworkNodes, switchSockets, NetworkNamespaces, neutronState),
		neutronAgent("dhcp", NetworkNodes, switchSockets, NetworkNamespaces),
		neutronAgent("metadata", NetworkNodes, NetworkNamespaces, neutronState),
	},
	Catalog: []Entry{{Name: "neutron", Type: "network", Address: "neutron"}},
	Proof:   "/v2.0/networks?limit=1",
	Roll:    []string{"/v2.0/agents?fields=binary&fields=host&fields=alive"},
}

// switchDatabase spares Open vSwitch from listening on a port.
const switchDatabase = "unix:" + switchSockets + "/db.sock"

func neutronCommand(program string, files ...string) []string {
	words := []string{program}
	for _, file := range slices.Concat([]string{"neutron.conf"}, files, []string{"ml2_conf.ini"}) {
		words = append(words, "--config-file=/etc/neutron/"+file)
	}
	return slices.Clip(words)
}

func neutronAgent(kind string, on Nodes, paths ...string) Process {
	name := "neutron-" + kind + "-agent"
	return Process{
		Name: name, Command: command(neutronCommand(name, kind+"_agent.ini")...), Env: []corev1.EnvVar{nodeName()},
		Narrow: func(files map[string]string) { narrowForAgent(kind, files) },
		// An old agent works with a new server, and not the other way round.
		Node: &Node{On: on, Privileged: true, Paths: paths}, Reports: true, Wave: 1,
	}
}

// narrowForAgent leaves an agent the login to the broker, through which it does all its work. Only the metadata
// agent signs requests.
func narrowForAgent(kind string, files map[string]string) {
	for name, text := range files {
		if other, isAgents := strings.CutSuffix(name, "_agent.ini"); isAgents && other != kind {
			delete(files, name)
			continue
		}
		if !strings.HasSuffix(name, ".conf") && !strings.HasSuffix(name, ".ini") {
			continue
		}
		text = oslo.Without(text, "database", "keystone_authtoken", "nova", "placement", "designate", "ironic")
		if kind != "metadata" {
			text = oslo.WithoutOption(text, metadataOption)
		}
		files[name] = text
	}
}

func switchAgent() Process {
	agent := neutronAgent("openvswitch", ComputeNodes|NetworkNodes, switchSockets)
	agent.Command = command(neutronCommand(agent.Name)...)
	agent.Env = append(agent.Env, fromPod("OS_OVS__LOCAL_IP", "status.hostIP"))
	agent.Init = func(c Context) []string {
		words := []string{"ovs-vsctl", "--timeout=60", "--may-exist", "add-br", externalBridge}
		if c.Trial() {
			return append(words, "--", "set", "bridge", externalBridge, "datapath_type=netdev")
		}
		return words
	}
	return agent
}
