// Package service describes each OpenStack service as data, for one engine to run.
package service

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// All lists the services. Keystone comes first, since the others wait for it.
var All = []*Service{
	Keystone, placement, glance, barbican, heat, horizon, openvswitch, libvirt, Ceph,
	neutron, Nova, cinder, magnum, ceilometer, chronyd, LibvirtdExporter,
}

// Service describes one OpenStack project, or a program that runs beside them.
type Service struct {
	// Name labels its objects, and is the folder under /etc.
	Name string
	// Field is its section in the spec, and ImageName the name of its image, where those are not Name.
	Field, ImageName string
	// Section picks the service's part of a spec, or nil if it has none.
	Section func(*v1alpha1.OpenStackSpec) *Section
	Needs   Needs
	Keys    []Key
	// After are the services that have to be ready before it first starts, if the cloud has them.
	After []string

	// ConfigFile is the name of the oslo file, and Configure gives what is particular
	// to it. The sections that follow from Needs are added.
	ConfigFile string
	Configure  func(Context) oslo.File
	// Safeguards keep data, or keep others out. So they are added to a file that the user wrote too, unless it sets them.
	Safeguards oslo.File
	// Check, if set, says why the finished oslo file must not be used.
	Check func(c Context, file string) error
	// Files gives other files, by name. Derive gives those that follow from the finished oslo file.
	Files  func(Context) map[string]string
	Derive func(file string) map[string]string
	// MoreConfig names a Secret that the user may write besides <name>-config.
	MoreConfig string
	Mounts     func(Context) []Mount
	// Patches are the modules in folder python that load with each process, besides those that follow from Needs.
	// Programs are those that are run as commands.
	Patches, Programs []string

	// Steps run in order.
	Steps func(Context) []Step
	// Repins says that the processes fix their RPC versions as they start, and so restart after an upgrade.
	Repins bool
	// Processes start with the main API, if there is one.
	Processes []Process
	Tasks     []Task

	Catalog []Entry
	// Domain, if set, is made with an admin of its own, who has the service's password.
	Domain *Domain
	// Proof is a path of the main API that answers 200 only if the service works. It is
	// asked with the admin's token, and $(project_id)s stands for that token's project.
	Proof string
	// Roll are the paths at which the main API lists the processes that report to it.
	Roll []string
	// Remark, if set, adds to the message of a service that works.
	Remark func(Context) string
	// Uploads says that an Ingress must let large requests stream through.
	Uploads bool
}

// Needs are what the engine provides.
type Needs struct {
	Databases []Database
	Cache     bool
	// Broker names its Rabbitmq.
	Broker string
	// Notifications are those that Nova sends.
	Notifications bool
	// User is an account in Keystone, with which the service checks tokens.
	User bool
}

// Database is one database of a service.
type Database struct {
	// Name starts the names of its Secret and CronJob.
	Name string
	// Section, if set, is the section of the oslo file that names it.
	Section string
	// BackupMinute is the minute of each hour at which it is backed up by default.
	BackupMinute int
}

func oneDatabase(name string, backupMinute int) []Database {
	return []Database{{name, "database", backupMinute}}
}

// Key is a secret that is made once and outlives the cloud.
type Key struct {
	// Secret is its Secret's name, and Entry its name there. A key repository has no Entry.
	Secret, Entry string
	// Section and Option are where the value of Entry goes in the oslo file, if it does.
	Section, Option string
	// Generate and Check make and judge the value of Entry.
	Generate func() string
	Check    func(string) error
	// Opens says what in the database is unreadable without the key. If set, the key
	// is never made again while the database has tables.
	Opens string
	// Rotates marks the repository that rotates on a schedule.
	Rotates bool
}

// Task is a command that runs on a schedule.
type Task struct {
	Name, Schedule string
	Command        []string
}

// Entry is a service in the catalog, whose endpoints lead to Path on the Service named Address.
type Entry struct {
	Name, Type, Address, Path string
}

// Listing is an entry with its URLs, by interface.
type Listing struct {
	Name, Type string
	URLs       map[string]string
}

// Listings returns what cloud, which has the service, lists in its catalog for it.
func (s *Service) Listings(cloud *v1alpha1.OpenStack) (listings []Listing) {
	c := Context{Cloud: cloud, Section: s.Section(&cloud.Spec)}
	if c.Section.Unlisted {
		return nil
	}
	for _, entry := range s.Catalog {
		urls := map[string]string{"internal": c.InternalURL(entry.Address) + entry.Path, "public": c.PublicURL(entry.Address) + entry.Path}
		if s == Keystone {
			urls["admin"] = urls["internal"]
		}
		listings = append(listings, Listing{entry.Name, entry.Type, urls})
	}
	return listings
}

// Domain is a Keystone domain in which a service makes users.
type Domain struct {
	Name, Admin string
	// Roles are those that the service gives its users.
	Roles []string
}

// Mount is a volume in every pod of a service.
type Mount struct {
	Name, Path string
	Source     corev1.VolumeSource
}

// Section is a service's part of the spec, in a form that suits all.
type Section struct {
	v1alpha1.OsloService
	// Unlisted keeps the service out of the catalog.
	Unlisted bool
	// Ingress is nil without one. Hosts gives its names for each Service, the public one first.
	Ingress *v1alpha1.IngressSettings
	Hosts   map[string][]v1alpha1.Host
	// PublicURL, if set, wins over the Ingress.
	PublicURL string
	// Storage, if set, asks for a claim with the service's name.
	Storage *v1alpha1.ImageStorage
	// MaxReplicas, if set, leaves the number of pods to an autoscaler.
	MaxReplicas int32
}

func listed(spec v1alpha1.CatalogService) *Section {
	return &Section{OsloService: spec.OsloService, Unlisted: spec.Endpoint != nil && !*spec.Endpoint}
}

func apiSection(process string, spec *v1alpha1.APIService) *Section {
	if spec == nil {
		return nil
	}
	return listed(spec.CatalogService).published(process, spec.Ingress)
}

func (s *Section) published(process string, ingress *v1alpha1.Ingress) *Section {
	if ingress != nil {
		s.Ingress = &ingress.IngressSettings
		s.Hosts = map[string][]v1alpha1.Host{process: append([]v1alpha1.Host{ingress.Host}, ingress.AdditionalHosts...)}
	}
	return s
}

// Path is where the spec describes the service.
func (s *Service) Path() string { return cmp.Or(s.Field, s.Name) }

// StoragePath is where the spec describes its volume.
func (s *Service) StoragePath() string { return cmp.Or(s.Field, s.Name+".storage") }

// ImageKey is the name of the service's image in flags and in status.
func (s *Service) ImageKey() string { return cmp.Or(s.ImageName, s.Name) }

// HasAPI reports whether the service answers with Keystone's help.
func (s *Service) HasAPI() bool { return s.Proof != "" }

// Title is the service's name as people write it.
func (s *Service) Title() string { return Title(s.Name) }

// Title turns a name such as libvirtd-exporter into LibvirtdExporter.
func Title(name string) string {
	var title strings.Builder
	for word := range strings.SplitSeq(name, "-") {
		title.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return title.String()
}

func scratchVolume() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

// cephMount holds the user's ceph.conf and keyrings, or the trial profile's.
func cephMount() Mount {
	source := secretVolume(CephSecret)
	source.Secret.Optional = new(true)
	return Mount{"ceph", "/etc/ceph", source}
}

func secretVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o440))}}
}
