package service

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/podspec"
)

const (
	neutronState   = "/var/lib/neutron"
	externalBridge = "br-ex"
	// ovsDatabase is a Unix socket, so that Open vSwitch does not have to listen on a port.
	ovsDatabase = "unix:" + ovsSockets + "/db.sock"
)

// neutron is the network service, with the Open vSwitch driver.
var neutron = &Service{
	Name: "neutron",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return apiSection("neutron", spec.Neutron)
	},
	Needs: Needs{
		Databases: []Database{{Name: "neutron", Section: "database", BackupMinute: 25}},
		Cache:     true,
		Broker:    "neutron",
		User:      true,
	},
	DependsOn:         []*Service{openvswitch},
	Keys:              []Key{metadataKey("DEFAULT")},
	ConfigFile:        "neutron.conf",
	Configure:         configureNeutron,
	Files:             neutronFiles,
	ExtraConfigSecret: "neutron-ml2-config",
	PythonPatches:     []string{"flotilla_privsep", "flotilla_daemons", "flotilla_takeover"},
	Mounts: func(Context) []Mount {
		return []Mount{{Name: "state", Path: neutronState, Source: podspec.EmptyDir()}}
	},
	Steps: steps(
		upgradeCheck(neutronCommand("neutron-status")...),
		Step{Name: "db-sync", Command: neutronDBUpgrade("heads"), When: Install},
		Step{Name: "db-expand", Command: neutronDBUpgrade("--expand"), When: BeforeRollout},
		Step{Name: "db-contract", Command: neutronDBUpgrade("--contract"), When: AfterRollout},
	),
	Processes: []Process{
		{
			Name:          "neutron",
			Port:          9696,
			WSGI:          "neutron.wsgi.api",
			ReadinessPath: "/healthcheck",
			Env:           []corev1.EnvVar{{Name: "OS_NEUTRON_CONFIG_FILES", Value: "neutron.conf;ml2_conf.ini"}},
		},
		{Name: "neutron-rpc-server", Command: command(neutronCommand("neutron-rpc-server")...)},
		{Name: "neutron-periodic-workers", Command: command(neutronCommand("neutron-periodic-workers")...), Singleton: true},
		ovsAgent(),
		neutronDaemons,
		agentWithDaemons("l3"),
		agentWithDaemons("dhcp"),
		metadataAgent(),
	},
	Catalog:         []CatalogEntry{{Name: "neutron", Type: "network", ServiceName: "neutron"}},
	HealthCheckPath: "/v2.0/networks?limit=1",
	HeartbeatPaths:  []string{"/v2.0/agents?fields=binary&fields=host&fields=alive"},
}

func configureNeutron(c Context) oslo.File {
	workers := strconv.Itoa(c.Workers())
	// With none, the RPC workers take the agents' reports too. That is enough for a cloud that one worker serves.
	reportWorkers := strconv.Itoa(min(c.Workers()-1, 1))
	hasNova := strconv.FormatBool(c.Cloud.Spec.Nova != nil)
	login := c.loginOptions("neutron").With(oslo.Section{"endpoint_type": "internal"})

	file := oslo.File{
		"DEFAULT": {
			"core_plugin":                        "ml2",
			"service_plugins":                    "router",
			"interface_driver":                   "openvswitch",
			"state_path":                         neutronState,
			"api_paste_config":                   "/etc/neutron/api-paste.ini",
			"api_workers":                        workers,
			"rpc_workers":                        workers,
			"rpc_state_report_workers":           reportWorkers,
			"metadata_workers":                   workers,
			"notify_nova_on_port_status_changes": hasNova,
			"notify_nova_on_port_data_changes":   hasNova,
			"nova_metadata_host":                 c.Host(novaMetadata),
			"nova_metadata_port":                 strconv.Itoa(int(c.APIPort())),
			"nova_metadata_protocol":             c.Scheme(),
			// For networks without a router, the DHCP server's namespace serves metadata.
			"enable_isolated_metadata": "true",
			"dhcp_agents_per_network":  "2",
			// A new router has a standby on another node. An older one is moved once its agent counts as dead.
			"l3_ha":                            "true",
			"allow_automatic_l3agent_failover": "true",
		},
		"nova":      login,
		"placement": login,
		"ml2": {
			"type_drivers":         "flat,vlan,vxlan",
			"tenant_network_types": "vxlan",
			"mechanism_drivers":    "openvswitch,l2population",
			"extension_drivers":    "port_security",
		},
		"ml2_type_vxlan": {"vni_ranges": "1:65535"},
		"ml2_type_vlan":  {"network_vlan_ranges": "public"},
		"ovs": {
			"bridge_mappings":  "public:" + externalBridge,
			"datapath_type":    datapath(c),
			"ovsdb_connection": ovsDatabase,
			// Otherwise the switch hangs up on an agent that is busy for 20 s. The agent then loses a request, and
			// connects no guest for the 5 minutes that it waits for the answer. On loopback, a dead peer is noticed anyway.
			"of_inactivity_probe": "0",
		},
		"securitygroup": {"firewall_driver": "openvswitch"},
		"agent": {
			"tunnel_types":  "vxlan",
			"l2_population": "true",
			// The agents already run as root.
			"root_helper": "env",
			// This is how soon a daemon that has died is started again.
			"check_child_processes_interval": "5",
		},
	}
	if c.Trial() {
		file["agent"]["vxlan_udp_port"] = trialTunnelPort
	}
	return file
}

func datapath(c Context) string {
	if c.Trial() {
		return "netdev"
	}
	return "system"
}

func neutronFiles(Context) map[string]string {
	// The image's own files have sample values, which would override neutron.conf.
	const empty = "# The options are in neutron.conf.\n"
	return map[string]string{
		"ml2_conf.ini":       empty,
		"l3_agent.ini":       empty,
		"dhcp_agent.ini":     empty,
		"metadata_agent.ini": empty,
		"rootwrap.conf":      rootwrapConfig("neutron"),
	}
}

// neutronCommand runs program with neutron.conf, extraFiles and ml2_conf.ini.
func neutronCommand(program string, extraFiles ...string) []string {
	args := []string{program}
	for _, file := range slices.Concat([]string{"neutron.conf"}, extraFiles, []string{"ml2_conf.ini"}) {
		args = append(args, "--config-file=/etc/neutron/"+file)
	}
	return args
}

func neutronDBUpgrade(target string) []string {
	return append(neutronCommand("neutron-db-manage"), "upgrade", target)
}
