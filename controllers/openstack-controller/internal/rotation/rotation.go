// Package rotation replaces the password in a login's Secret, and reads what is left of the one before.
//
// A rotation keeps the old password beside the new. While the pods are replaced, the database accepts both, the broker
// has a user for each, and Keystone keeps the old one, on which new pods fall back. Then the old ones are revoked.
package rotation

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// What a rotation adds to a Secret.
const (
	// requestAnnotation has the request for which it was last rotated.
	requestAnnotation   = "flotilla.dev/rotated-for"
	previousPasswordKey = "previous-password"
	previousUsernameKey = "previous-username"
)

// Login is a Secret whose password can be rotated.
type Login struct {
	Secret      string
	PasswordKey string
	// UserPrefix is set if the server has one password for each user, so that a new password needs a new user.
	UserPrefix string
}

// Rotate puts password into live, and reports whether it did. It leaves alone a Secret that the user has created, one
// whose password is in userText, and one that the present request has already rotated.
func (l Login) Rotate(live *corev1.Secret, cloud *v1alpha1.OpenStack, userText, password string) bool {
	request := cloud.Status.Layout.PasswordRotation.Request
	current := live.Data[l.PasswordKey]

	isUsers := live.Labels[labels.Controller] != build.Name || strings.Contains(userText, string(current))
	if isUsers || live.Annotations[requestAnnotation] == request {
		return false
	}

	metav1.SetMetaDataAnnotation(&live.ObjectMeta, requestAnnotation, request)
	live.Data[previousPasswordKey] = current
	live.Data[l.PasswordKey] = []byte(password)
	if l.UserPrefix != "" {
		user := live.Data["username"]
		live.Data[previousUsernameKey] = user
		live.Data["username"] = []byte(l.UserPrefix + "-" + build.Digest(request, user))
	}
	return true
}

// Former is the login that a Secret had before it was last rotated. It is empty if it never was.
type Former struct {
	Username string
	Password string
	// Overlaps says that it still has to work, and Revoking that it is being withdrawn.
	Overlaps bool
	Revoking bool
}

// Previous reads a Secret's Former login.
func Previous(cloud *v1alpha1.OpenStack, secret *corev1.Secret) Former {
	state := cloud.Status.Layout.PasswordRotation
	isPresent := secret.Annotations[requestAnnotation] == state.Request
	return Former{
		Username: string(secret.Data[previousUsernameKey]),
		Password: string(secret.Data[previousPasswordKey]),
		Overlaps: isPresent && state.Phase == v1alpha1.RotationOverlapping,
		Revoking: isPresent && state.Phase == v1alpha1.RotationRevoking,
	}
}
