package service

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/keys"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// The trial profile runs what a production cloud finds on its hosts. The commands are in images/openstack-trial.

const (
	trial = "trial"
	// CephSecret holds ceph.conf and keyrings.
	CephSecret = "ceph-config"
	cephUser   = "cinder"
	cephPort   = 6789
	// cephID is fixed, so that a Secret that is made again still fits the volume.
	cephID = "f107111a-0000-4000-8000-00000000ce9f"
)

func trialSection(spec *v1alpha1.OpenStackSpec, needed bool) *Section {
	if spec.Trial == nil || !needed {
		return nil
	}
	return podsOnly(spec.Trial.PodSettings)
}

// unlimited suits a pod that holds servers, which bring their own sizes.
func unlimited() *corev1.ResourceRequirements {
	return &corev1.ResourceRequirements{Requests: workload.DefaultResources("10m", "64Mi", "64Mi").Requests}
}

var openvswitch = &Service{
	Name: "openvswitch", Field: trial, ImageName: trial,
	Section: func(spec *v1alpha1.OpenStackSpec) *Section { return trialSection(spec, spec.Neutron != nil) },
	Processes: []Process{{
		Name: "openvswitch", Command: command("trial-openvswitch"), Probe: []string{"ovs-appctl", "version"}, Resources: unlimited(),
		Node: &Node{On: ComputeNodes | NetworkNodes, Privileged: true, Paths: []string{switchSockets}},
	}},
}

var libvirt = &Service{
	Name: "libvirt", Field: trial, ImageName: trial,
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		return trialSection(spec, spec.Nova != nil || spec.LibvirtdExporter.On())
	},
	Mounts: func(Context) []Mount { return []Mount{cephMount()} },
	Processes: []Process{{
		Name: "libvirt", Command: command("trial-libvirt"), Probe: []string{"virsh", "version"}, Resources: unlimited(),
		Node: &Node{On: ComputeNodes, Privileged: true, Paths: []string{novaState, "/dev/pts", libvirtSockets, switchSockets}},
	}},
}

// Ceph is a cluster of one pod.
var Ceph = &Service{
	Name: "ceph", Field: trial, ImageName: trial,
	Section: func(spec *v1alpha1.OpenStackSpec) *Section {
		section := trialSection(spec, spec.Cinder != nil)
		if section != nil {
			section.Storage = &v1alpha1.ImageStorage{Volume: spec.Trial.Volume}
		}
		return section
	},
	Mounts: func(Context) []Mount {
		claim := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "ceph"}}
		return []Mount{{"ceph", "/etc/ceph", secretVolume(CephSecret)}, {"data", "/var/lib/ceph", claim}}
	},
	Processes: []Process{{
		Name: "ceph", Port: cephPort, ServicePort: cephPort, Command: command("trial-ceph"), Probe: []string{"test", "-e", "/tmp/ready"},
		Env: []corev1.EnvVar{fromPod("POD_IP", "status.podIP")}, Resources: unlimited(),
	}},
}

// CephClient returns the entries of CephSecret for the trial's cluster, with a new key.
func CephClient(c Context) map[string]string {
	// A key is its type, the time it was made, its length and its bytes.
	key := binary.LittleEndian.AppendUint16([]byte{1, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 16)
	key = append(key, keys.Password()[:16]...)
	return map[string]string{
		"ceph.conf":                            fmt.Sprintf("[global]\nfsid = %s\nmon_host = %s:%d\n", cephID, c.Host("ceph"), cephPort),
		"ceph.client." + cephUser + ".keyring": fmt.Sprintf("[client.%s]\nkey = %s\n", cephUser, base64.StdEncoding.EncodeToString(key)),
	}
}
