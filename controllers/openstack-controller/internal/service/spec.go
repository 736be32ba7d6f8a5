package service

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// Fault is a mistake at a dotted path of the spec.
type Fault struct{ Path, Message string }

func (f Fault) Error() string { return f.Path + ": " + f.Message }

// Wanted returns the services that spec names.
func Wanted(spec *v1alpha1.OpenStackSpec) []*Service {
	return slices.DeleteFunc(slices.Clone(All), func(s *Service) bool { return s.Section(spec) == nil })
}

// MySQL returns the service's mysql section with the keys of backup laid over it.
func (s *Service) MySQL(spec *v1alpha1.OpenStackSpec) v1alpha1.MySQL {
	if len(s.Needs.Databases) == 0 {
		return v1alpha1.MySQL{}
	}
	own, over := cmp.Or(s.Section(spec).MySQL, &v1alpha1.MySQL{}), cmp.Or(spec.Backup, &v1alpha1.MySQL{})
	merged := v1alpha1.MySQL{
		Size: cmp.Or(over.Size, own.Size), MySQLConf: own.MySQLConf,
		URL: cmp.Or(over.URL, own.URL), SecretName: cmp.Or(over.SecretName, own.SecretName),
		Schedule: cmp.Or(over.Schedule, own.Schedule), Keep: cmp.Or(over.Keep, own.Keep),
		PassphraseSecretRef: cmp.Or(over.PassphraseSecretRef, own.PassphraseSecretRef),
	}
	if over.MySQLConf != nil {
		merged.MySQLConf = over.MySQLConf
	}
	return merged
}

// DatabaseSize is the size of the server's volume when the spec gives none.
func DatabaseSize(spec *v1alpha1.OpenStackSpec) resource.Quantity {
	var sum resource.Quantity
	for _, s := range Wanted(spec) {
		if size := s.MySQL(spec).Size; size != nil {
			sum.Add(*size)
		}
	}
	if least := resource.MustParse("10Gi"); sum.Cmp(least) < 0 {
		return least
	}
	return sum
}

// fixedServerOptions would lose the data or the controller's access, if they changed.
var fixedServerOptions = []string{"datadir", "init_file", "port", "socket"}

// ServerOptions merges the mysqlConf of the services and of the database.
func ServerOptions(spec *v1alpha1.OpenStackSpec) (options map[string]string, faults []Fault) {
	options = map[string]string{}
	origins := map[string]string{}
	add := func(at string, conf v1alpha1.Options) {
		faults = append(faults, checkNames(at, conf, keyPattern)...)
		for _, key := range slices.Sorted(maps.Keys(conf)) {
			name, value := strings.ToLower(strings.ReplaceAll(key, "-", "_")), conf[key]
			switch earlier, set := options[name]; {
			case slices.Contains(fixedServerOptions, name):
				faults = append(faults, Fault{at + "." + key, "is the controller's to set; remove it"})
			case !set:
				options[name], origins[name] = value.String(), at
			case earlier != value.String() && origins[name] != "database.mysqlConf":
				faults = append(faults, Fault{at + "." + key, fmt.Sprintf("differs in %s, and the services share one server; set it in database.mysqlConf", origins[name])})
			}
		}
	}
	add("database.mysqlConf", spec.Database.MySQLConf)
	if spec.Backup != nil && spec.Backup.MySQLConf != nil {
		add("backup.mysqlConf", spec.Backup.MySQLConf)
		return options, faults
	}
	for _, s := range Wanted(spec) {
		add(s.Name+".mysql.mysqlConf", s.MySQL(spec).MySQLConf)
	}
	return options, faults
}

// Validate returns the faults of spec that its schema's types and patterns cannot show.
// It repeats the CRD's CEL rules, so that a file can be checked with no cluster.
func Validate(spec *v1alpha1.OpenStackSpec) []Fault {
	_, faults := ServerOptions(spec)
	refuse := func(holds bool, path, message string) {
		if holds {
			faults = append(faults, Fault{path, message})
		}
	}
	positive := func(path string, size *resource.Quantity) {
		refuse(size != nil && size.Sign() <= 0, path+".size", "must be more than 0")
	}
	positive("database", spec.Database.Size)
	positive("messaging", spec.Messaging.Size)
	positive("backup", cmp.Or(spec.Backup, &v1alpha1.MySQL{}).Size)

	refuse(spec.Keystone == nil && slices.ContainsFunc(Wanted(spec), (*Service).HasAPI), "keystone", "is needed by the other services; {} is enough")
	hosts := map[v1alpha1.Host]string{}
	for _, s := range Wanted(spec) {
		section := s.Section(spec)
		positive(s.Name+".mysql", cmp.Or(section.MySQL, &v1alpha1.MySQL{}).Size)
		faults = append(faults, checkNames(s.Name+".settings", section.Settings, sectionPattern)...)
		for _, name := range slices.Sorted(maps.Keys(section.Settings)) {
			faults = append(faults, checkNames(s.Name+".settings."+name, section.Settings[name], keyPattern)...)
		}
		if ingress := section.Ingress; ingress != nil {
			refuse(ingress.Issuer != "" && ingress.ClusterIssuer != "" || ingress.TLSSecretName != "" && ingress.Issuer+ingress.ClusterIssuer != "",
				s.Name+".ingress", "set at most one of issuer, clusterIssuer and tlsSecretName")
		}
		for _, process := range s.Processes {
			for _, host := range section.Hosts[process.Address()] {
				refuse(hosts[host] != "", s.Name+".ingress", fmt.Sprintf("host %s already leads to %s; give each its own", host, hosts[host]))
				hosts[host] = process.Address()
			}
		}
		refuse(section.MaxReplicas != 0 && section.MaxReplicas < section.Replicas, s.Name+".maxReplicas", "must not be less than replicas")
		if storage := section.Storage; storage != nil {
			positive(s.StoragePath(), storage.Size)
			refuse(section.Replicas > 1 && storage.AccessMode != "ReadWriteMany", s.Name+".replicas",
				"above 1 needs a shared store: set storage.accessMode to ReadWriteMany, or storage.enabled to false")
		}
	}
	if spec.Restore != nil {
		_, err := backup.ParseLocation(spec.Restore.URL)
		refuse(err != nil, "restore.url", fmt.Sprint(err))
	}
	if spec.Keystone != nil {
		c := Context{Cloud: &v1alpha1.OpenStack{Spec: *spec}, Section: keystoneSection(spec)}
		if _, _, err := Rotation(spec.Keystone, Keystone.Configuration(c, nil)[Keystone.ConfigFile]); err != nil {
			faults = append(faults, Fault{"keystone", err.Error()})
		}
	}
	return faults
}

var (
	sectionPattern = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`)
	keyPattern     = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
)

func checkNames[M ~map[string]V, V any](at string, named M, pattern *regexp.Regexp) (faults []Fault) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !pattern.MatchString(name) {
			faults = append(faults, Fault{at, fmt.Sprintf("the name %q must match %s", name, pattern)})
		}
	}
	return faults
}
