// Package build turns service descriptions into Kubernetes objects. Every builder is a pure function:
// the same input gives the same bytes. Package plan decides which objects are wanted, and when.
//
// Start at [Service]. This file has the parts that the packages mariadb and rabbitmq use too.
package build

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

const (
	// Name is the controller's short name.
	Name = "openstack"
	// Predecessor is the operator that this controller takes over from.
	Predecessor = "openstack-operator"
)

// Identity labels the objects of one workload. The selector leaves out the parent's name, so that a
// cloud of any name finds the Secrets and claims that an earlier one left in the namespace.
func Identity(parent metav1.Object, name, instance string) labels.Identity {
	return labels.Identity{
		Controller: Name,
		Parent:     parent,
		Selector: map[string]string{
			labels.Name:      name,
			labels.Instance:  instance,
			labels.ManagedBy: Predecessor,
		},
	}
}

// Digest returns a short hash of values. If one of them is a password that the user chose, another
// must be a generated secret, or the password could be guessed from the hash.
func Digest(values ...any) string {
	// Callers pass plain data, which always encodes.
	encoded, _ := json.Marshal(values)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:5])
}

// Secret returns a Secret with these entries.
func Secret(id labels.Identity, name string, entries map[string]string) *corev1.Secret {
	secret := &corev1.Secret{ObjectMeta: id.Meta(name), Data: map[string][]byte{}}
	for key, value := range entries {
		secret.Data[key] = []byte(value)
	}
	return secret
}

// VersionedSecret returns a Secret whose name ends in a digest of its entries. A change to them
// therefore replaces the pods, and a pod that is not replaced yet restarts with the files that it had.
func VersionedSecret(id labels.Identity, prefix string, entries map[string]string) *corev1.Secret {
	return Secret(id, prefix+"-"+Digest(entries), entries)
}

// Entries returns the data of a Secret as text.
func Entries(secret *corev1.Secret) map[string]string {
	entries := map[string]string{}
	for key, value := range secret.Data {
		entries[key] = string(value)
	}
	return entries
}

// Claim is a PersistentVolumeClaim that outlives its resource, with what messages need to know about it.
type Claim struct {
	*corev1.PersistentVolumeClaim
	// Field is the path at which the spec describes the claim.
	Field string
	// SizeFromSpec is false if the claim has the default size.
	SizeFromSpec bool
}

// NewClaim returns the claim for volume, which is at field in the spec.
func NewClaim(object metav1.ObjectMeta, field string, volume v1alpha1.Volume, defaultSize resource.Quantity) Claim {
	size := defaultSize
	if volume.Size != nil {
		size = *volume.Size
	}

	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: object,
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: size},
			},
		},
	}
	if volume.StorageClassName != "" {
		claim.Spec.StorageClassName = new(string(volume.StorageClassName))
	}
	return Claim{PersistentVolumeClaim: claim, Field: field, SizeFromSpec: volume.Size != nil}
}

// StartFirst replaces one pod at a time, and starts the new pod before it stops the old one.
func StartFirst() appsv1.DeploymentStrategy { return rollingUpdate(1, 0) }

// StopFirst replaces one pod at a time, and stops the old pod first. That suits a volume that only
// one node can attach.
func StopFirst() appsv1.DeploymentStrategy { return rollingUpdate(0, 1) }

func rollingUpdate(maxSurge, maxUnavailable int32) appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type: appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxSurge:       new(intstr.FromInt32(maxSurge)),
			MaxUnavailable: new(intstr.FromInt32(maxUnavailable)),
		},
	}
}
