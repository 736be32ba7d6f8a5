package service

import (
	"fmt"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// Fault is a mistake in a spec.
type Fault struct {
	// Path is the dotted path of the field, without "spec.".
	Path    string
	Message string
}

func (f Fault) Error() string { return f.Path + ": " + f.Message }

// Validate returns the faults that the CRD's schema and rules cannot find, in a spec that has passed them.
func Validate(spec *v1alpha1.OpenStackSpec) []Fault {
	v := validator{hosts: map[v1alpha1.Host]string{}}
	_, v.faults = ServerOptions(spec)

	wanted := Wanted(spec)
	for _, s := range wanted {
		section := s.Section(spec)
		v.checkHosts(s, section)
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

func (v *validator) checkHosts(s *Service, section *Section) {
	if section.Ingress == nil {
		return
	}
	path := s.Name + ".ingress"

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
