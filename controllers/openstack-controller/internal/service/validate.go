package service

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

var (
	sectionPattern = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`)
	optionPattern  = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
)

// Fault is a mistake in a spec.
type Fault struct {
	// Path is the dotted path of the field, without "spec.".
	Path    string
	Message string
}

func (f Fault) Error() string { return f.Path + ": " + f.Message }

// Validate returns the faults of spec that the types and patterns of its schema do not catch. It
// includes the CRD's CEL rules, so that a file can be checked without a cluster.
func Validate(spec *v1alpha1.OpenStackSpec) []Fault {
	v := validator{hosts: map[v1alpha1.Host]string{}}
	_, v.faults = ServerOptions(spec)

	v.checkSize("database", spec.Database.Size)
	v.checkSize("messaging", spec.Messaging.Size)
	if spec.Backup != nil {
		v.checkSize("backup", spec.Backup.Size)
	}

	wanted := Wanted(spec)
	if spec.Keystone == nil && slices.ContainsFunc(wanted, (*Service).HasAPI) {
		v.add(keystone.Name, "is needed by the other services; {} is enough")
	}
	for _, s := range wanted {
		section := s.Section(spec)
		v.checkOptions(s, section)
		v.checkIngress(s, section)
		v.checkReplicas(s, section)
	}

	if spec.Restore != nil {
		if _, err := backup.ParseLocation(spec.Restore.URL); err != nil {
			v.add("restore.url", err.Error())
		}
	}
	for _, s := range wanted {
		v.checkKeyRotation(s, spec)
	}
	return v.faults
}

type validator struct {
	faults []Fault
	// hosts has the Service that each Ingress host seen so far leads to.
	hosts map[v1alpha1.Host]string
}

func (v *validator) add(path, message string) {
	v.faults = append(v.faults, Fault{Path: path, Message: message})
}

func (v *validator) checkSize(path string, size *resource.Quantity) {
	if size != nil && size.Sign() <= 0 {
		v.add(path+".size", "must be more than 0")
	}
}

func (v *validator) checkOptions(s *Service, section *Section) {
	if section.MySQL != nil {
		v.checkSize(s.Name+".mysql", section.MySQL.Size)
	}

	path := s.Name + ".settings"
	v.faults = append(v.faults, checkNames(path, section.Settings, sectionPattern)...)
	for _, name := range slices.Sorted(maps.Keys(section.Settings)) {
		v.faults = append(v.faults, checkNames(path+"."+name, section.Settings[name], optionPattern)...)
	}
}

func (v *validator) checkIngress(s *Service, section *Section) {
	ingress := section.Ingress
	if ingress == nil {
		return
	}
	path := s.Name + ".ingress"

	hasBothIssuers := ingress.Issuer != "" && ingress.ClusterIssuer != ""
	hasIssuer := ingress.Issuer != "" || ingress.ClusterIssuer != ""
	if hasBothIssuers || (hasIssuer && ingress.TLSSecretName != "") {
		v.add(path, "set at most one of issuer, clusterIssuer and tlsSecretName")
	}

	for _, process := range s.Processes {
		for _, host := range section.Hosts[process.ServiceName()] {
			if other := v.hosts[host]; other != "" {
				v.add(path, fmt.Sprintf("host %s already leads to %s; give each its own", host, other))
			}
			v.hosts[host] = process.ServiceName()
		}
	}
}

func (v *validator) checkReplicas(s *Service, section *Section) {
	if section.MaxReplicas != 0 && section.MaxReplicas < section.Replicas {
		v.add(s.Name+".maxReplicas", "must not be less than replicas")
	}

	storage := section.Storage
	if storage == nil {
		return
	}
	v.checkSize(s.StoragePath(), storage.Size)
	if section.Replicas > 1 && storage.AccessMode != corev1.ReadWriteMany {
		v.add(s.Name+".replicas",
			"above 1 needs a shared store: set storage.accessMode to ReadWriteMany, or storage.enabled to false")
	}
}

func (v *validator) checkKeyRotation(s *Service, spec *v1alpha1.OpenStackSpec) {
	for _, key := range s.Keys {
		if key.Rotation == nil {
			continue
		}
		c := Context{Cloud: &v1alpha1.OpenStack{Spec: *spec}, Section: s.Section(spec)}
		if _, err := key.Rotation(c, s.ConfigText(c)); err != nil {
			v.add(s.Path(), err.Error())
		}
	}
}

// checkNames returns a fault for each key of values that does not match pattern.
func checkNames[M ~map[string]V, V any](path string, values M, pattern *regexp.Regexp) []Fault {
	var faults []Fault
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !pattern.MatchString(name) {
			faults = append(faults, Fault{Path: path, Message: fmt.Sprintf("the name %q must match %s", name, pattern)})
		}
	}
	return faults
}
