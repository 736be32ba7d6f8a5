// Package service describes each OpenStack service as data, for one engine to run.
package service

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/oslo"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// All lists the services. Keystone comes first, since the others wait for it.
var All = []*Service{Keystone, placement, glance, barbican, heat, horizon}

// Service describes one OpenStack project.
type Service struct {
	// Name is the section in the spec, and the folder under /etc.
	Name string
	// Section picks the service's part of a spec, or nil if it has none.
	Section func(*v1alpha1.OpenStackSpec) *Section
	Needs   Needs
	Keys    []Key

	// ConfigFile is the name of the oslo file, and Configure gives what is particular
	// to it. The sections that follow from Needs are added.
	ConfigFile string
	Configure  func(Context) oslo.File
	// Check, if set, says why the finished oslo file must not be used.
	Check func(c Context, file string) error
	// DatabaseSection is the section that names the database, if that is not "database".
	DatabaseSection string
	// Files gives configuration of other kinds, by name.
	Files  func(Context) map[string]string
	Mounts func(Context) []Mount

	// Steps run in order, before the processes start.
	Steps func(Context) []Step
	// Processes start with the main API.
	Processes []Process
	Tasks     []Task

	Catalog []Entry
	// Domain, if set, is made with an admin of its own, who has the service's password.
	Domain *Domain
	// Proof is a path of the main API that answers 200 only if the service works. It is
	// asked with the admin's token, and $(project_id)s stands for that token's project.
	Proof string
	// Uploads says that an Ingress must let large requests stream through.
	Uploads bool
}

// Needs are what the engine provides. Every service gets a cache.
type Needs struct {
	Database, Messaging bool
	// User is an account in Keystone, with which the service checks tokens.
	User bool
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

// Process is one Deployment: an API under uWSGI if it has a Port, and else a Command.
type Process struct {
	Name string
	Port int32
	// WSGI is a module, or the path of a file.
	WSGI string
	// Threads is the number of threads in each worker, if more than one.
	Threads int
	// Health answers 200 without a token.
	Health string
	// Command is the program or, for an API, further options of uWSGI.
	Command func(Context) []string
	Env     []corev1.EnvVar
	// GraceSeconds is how long it may take to finish its work, if not the default.
	GraceSeconds int64
}

// Step is a command that has to succeed once for each image and database.
type Step struct {
	Name    string
	Command []string
	Env     []corev1.EnvVar
	// Input is whatever else makes it run again when it changes.
	Input string
}

// Task is a command that runs on a schedule.
type Task struct {
	Name, Schedule string
	Command        []string
}

// Entry is a service in the catalog, whose endpoints lead to Path on Process.
type Entry struct {
	Name, Type, Process, Path string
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
	// Ingress is nil without one. Hosts gives its names for each process, the public one first.
	Ingress *v1alpha1.IngressSettings
	Hosts   map[string][]v1alpha1.Host
	// PublicURL, if set, wins over the Ingress.
	PublicURL string
	// Storage, if set, asks for a claim with the service's name.
	Storage *v1alpha1.ImageStorage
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

// Title is the service's name as people write it.
func (s *Service) Title() string { return Title(s.Name) }

// Title turns a section's name, such as libvirtd_exporter, into LibvirtdExporter.
func Title(name string) string {
	var title strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		title.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return title.String()
}

// Context is all that a service's configuration follows from.
type Context struct {
	Cloud   *v1alpha1.OpenStack
	Section *Section

	DatabaseURL, TransportURL string
	// Cache lists memcached servers.
	Cache []string
	// Password is that of the service's own user, and AdminPassword that of the cloud's admin.
	Password, AdminPassword string
	// Keys holds the values of Service.Keys, by Secret.
	Keys map[string]string
}

// Region is the name of the cloud's region.
func (c Context) Region() string { return string(cmp.Or(c.Cloud.Spec.Region, "RegionOne")) }

// Admin returns the names of the admin and their project.
func (c Context) Admin() (user, project string) {
	return string(cmp.Or(c.Cloud.Spec.Admin.Username, "admin")), string(cmp.Or(c.Cloud.Spec.Admin.ProjectName, "admin"))
}

// AdminSecret is the name of the Secret that clients log in with.
func (c Context) AdminSecret() string { return c.Cloud.Name + "-admin" }

// Workers is the number of worker processes in a pod.
func (c Context) Workers() string { return fmt.Sprint(cmp.Or(c.Section.Workers, 2)) }

// Host is the full name of a Service in the cloud's namespace.
func (c Context) Host(name string) string {
	return fmt.Sprintf("%s.%s.svc.%s", name, c.Cloud.Namespace, cmp.Or(c.Cloud.Spec.ClusterDomain, "cluster.local"))
}

// InternalURL is where pods reach a process.
func (c Context) InternalURL(process string) string { return "http://" + c.Host(process) }

// PublicURL is where users reach one of the service's own processes.
func (c Context) PublicURL(process string) string {
	if c.Section.PublicURL != "" {
		return c.Section.PublicURL
	}
	if hosts := c.Section.Hosts[process]; len(hosts) > 0 {
		return "https://" + string(hosts[0])
	}
	return c.InternalURL(process)
}

// AuthURL is where pods log in.
func (c Context) AuthURL() string { return c.InternalURL(keystoneName) + "/v3" }

// PublicAuthURL is where users log in.
func (c Context) PublicAuthURL() string {
	c.Section = keystoneSection(&c.Cloud.Spec)
	return strings.TrimSuffix(strings.TrimSuffix(c.PublicURL(keystoneName), "/"), "/v3") + "/v3"
}

func secretVolume(name string) corev1.VolumeSource {
	return corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name, DefaultMode: new(int32(0o440))}}
}

func steps(fixed ...Step) func(Context) []Step { return func(Context) []Step { return fixed } }
