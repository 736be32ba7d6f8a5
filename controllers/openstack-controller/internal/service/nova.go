package service

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	novaState = "/var/lib/nova"
	novnc     = "nova-novncproxy"

	metadataOption = "metadata_proxy_shared_secret"
)

// mapCells records where the cells are. The URLs come from files, since they hold passwords.
// create_cell makes a second cell when they have changed, so an existing one is found by its name.
const mapCells = `manage() { file=$1; shift; nova-manage --config-file=/etc/nova/nova.conf --config-file=/etc/nova/$file cell_v2 "$@"; }
cells=$(nova-manage cell_v2 list_cells)
uuid() { echo "$cells" | awk -v name=$1 '$2 == name { print $4 }'; }
[ -n "$(uuid cell0)" ] || nova-manage cell_v2 map_cell0
manage nova_cell0.conf update_cell --cell_uuid 00000000-0000-0000-0000-000000000000 --transport-url none:///
if [ -n "$(uuid cell1)" ]; then
  manage nova_cell1.conf update_cell --cell_uuid "$(uuid cell1)"
else
  manage nova_cell1.conf create_cell --name cell1
fi`

// migrateData has to visit each cell's database.
const migrateData = `for cell in cell0 cell1; do
  nova-manage --config-file=/etc/nova/nova.conf --config-file=/etc/nova/nova_$cell.conf db online_data_migrations
done`

// prepareHypervisor runs before nova-compute.
const prepareHypervisor = `mkdir -p ` + novaState + `/instances
python3 -m flotilla_console_close --config-file=/etc/nova/nova-cpu.conf`

// Nova is the compute service, with one cell.
var Nova = &Service{
	Name: "nova",
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		if spec.Nova == nil {
			return nil
		}
		section := listed(spec.Nova.CatalogService)
		if ingress := spec.Nova.Ingress; ingress != nil {
			section.Ingress, section.Hosts = &ingress.IngressSettings, map[string][]v1alpha1.Host{"nova": {ingress.Host.API}}
			if ingress.Host.VNC != "" {
				section.Hosts[novnc] = []v1alpha1.Host{ingress.Host.VNC}
			}
		}
		return section
	},
	Needs: Needs{
		Databases: []Database{{"nova-api", "api_database", 35}, {"nova-cell0", "", 35}, {"nova-cell1", "database", 35}},
		Cache:     true, Broker: "nova-cell1", User: true,
	},
	Keys: []Key{metadataKey("neutron")},
	// Its daemons exit if they find no Placement.
	After:      []string{placement.Name, libvirt.Name},
	ConfigFile: "nova.conf",
	Configure:  configureNova,
	Files: func(c Context) map[string]string {
		return map[string]string{
			"nova_cell0.conf": oslo.File{"database": {"connection": c.databaseURL(1)}}.String(),
			"nova_cell1.conf": "# The cell's database and broker are those in nova.conf.\n",
			"rootwrap.conf":   rootwrap("nova"),
		}
	},
	// A hypervisor must not be able to reach the databases or the cache, or ask for another's metadata.
	Derive: func(file string) map[string]string {
		file = oslo.Without(file, "database", "api_database", "cache", "keystone_authtoken")
		return map[string]string{"nova-cpu.conf": oslo.WithoutOption(file, metadataOption)}
	},
	Patches:  []string{"flotilla_console"},
	Programs: []string{"flotilla_console_relay", "flotilla_console_close"},
	Mounts:   func(Context) []Mount { return []Mount{cephMount(), {"state", novaState, scratchVolume()}} },
	Steps: func(c Context) []Step {
		return []Step{
			upgradeCheck("nova-status"),
			{Name: "api-db-sync", Command: []string{"nova-manage", "api_db", "sync"}},
			{Name: "cells", Command: []string{"sh", "-ec", mapCells}, Input: c.TransportURL},
			{Name: "db-sync", Command: []string{"nova-manage", "--config-file=/etc/nova/nova.conf", "--config-file=/etc/nova/nova_cell1.conf", "db", "sync"}},
			{Name: "data-migrations", Command: []string{"sh", "-ec", migrateData}, When: AfterRollout},
		}
	},
	Repins: true,
	Processes: []Process{
		{Name: "nova-compute-api", Service: "nova", Port: 8774, WSGI: "nova.wsgi.osapi_compute", Health: "/", Wave: 1},
		{Name: "nova-metadata-api", Service: "nova-metadata", Port: 8775, WSGI: "nova.wsgi.metadata", Health: "/", Wave: 1},
		{Name: "nova-conductor", Command: command("nova-conductor"), Reports: true},
		{Name: "nova-scheduler", Command: command("nova-scheduler"), Reports: true, Wave: 1},
		{Name: novnc, Port: 6080, Command: command(novnc), Mounts: consoleCertificate(ConsoleProxy), Wave: 1},
		consoleRelay(),
		{
			Name: "nova-compute", Command: command("nova-compute", "--config-file=/etc/nova/nova-cpu.conf"),
			Init: command("sh", "-ec", prepareHypervisor),
			Env:  []corev1.EnvVar{nodeName(), fromPod("OS_VNC__SERVER_PROXYCLIENT_ADDRESS", "status.hostIP")},
			Narrow: func(files map[string]string) {
				for _, name := range []string{"nova.conf", "nova_cell0.conf", "nova_cell1.conf"} {
					delete(files, name)
				}
			},
			Node: &Node{On: ComputeNodes, Privileged: true, Paths: []string{novaState, "/dev/pts", libvirtSockets, switchSockets}},
			// A build that is cut short leaves its server in ERROR.
			GraceSeconds: 300, Reports: true, Wave: 2,
		},
	},
	Catalog: []Entry{{Name: "nova", Type: "compute", Address: "nova", Path: "/v2.1"}},
	Proof:   "/v2.1/servers?limit=1",
	Roll:    []string{"/v2.1/os-services", "/v2.1/os-hypervisors/detail"},
}

// metadataKey lets Nova trust Neutron's word on which server asks for metadata.
func metadataKey(section string) Key {
	return Key{Secret: "nova-metadata-proxy", Entry: "secret", Section: section, Option: metadataOption, Generate: keys.Password}
}

func configureNova(c Context) oslo.File {
	internal := oslo.Section{"valid_interfaces": "internal", "region_name": c.Region()}
	login := c.login("nova").With(internal)
	file := oslo.File{
		"DEFAULT":        {"state_path": novaState, "compute_driver": "libvirt.LibvirtDriver"},
		"cache":          c.cacheSection(),
		"conductor":      {"workers": c.Workers()},
		"scheduler":      {"workers": c.Workers(), "discover_hosts_in_cells_interval": "15"},
		"upgrade_levels": {"compute": "auto"},
		"service_user":   c.serviceToken("nova"),
		"placement":      login,
		"neutron":        login.With(oslo.Section{"service_metadata_proxy": "true"}),
		"cinder":         c.login("nova").With(oslo.Section{"catalog_info": "volumev3::internalURL", "os_region_name": c.Region()}),
		"glance":         internal,
		"keystone":       internal,
		"barbican":       c.keyManager(),
		"os_vif_ovs":     {"ovsdb_connection": switchDatabase},
		"libvirt":        {"virt_type": "kvm"},
		"vnc": {
			"server_listen":       "127.0.0.1",
			"novncproxy_base_url": strings.TrimSuffix(c.PublicURL(novnc), "/") + "/vnc_lite.html",
		},
		// With nobody to take them, notifications would fill the broker.
		"oslo_messaging_notifications": {"driver": "noop"},
	}
	if c.Cloud.Spec.Ceilometer != nil {
		file["oslo_messaging_notifications"]["driver"] = "messagingv2"
		file["notifications"] = oslo.Section{"notification_format": "unversioned", "notify_on_state_change": "vm_and_task_state"}
	}
	if c.Cloud.Spec.Barbican != nil {
		// Without it, Nova finds no key for an encrypted volume.
		file["key_manager"] = oslo.Section{"backend": "barbican"}
	}
	if c.Trial() {
		file["libvirt"] = oslo.Section{"virt_type": "qemu", "cpu_mode": "none"}
	}
	return file
}
