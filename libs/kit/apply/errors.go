package apply

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// immutablePhrases are the ways in which the API server says that a field cannot be changed. It
// has no status reason for that.
var immutablePhrases = []string{"is immutable", "may not change once set", "updates to statefulset spec"}

// IsRefused reports whether err says that the object itself is wrong, so that sending it again
// cannot help.
func IsRefused(err error) bool {
	if err == nil {
		return false
	}
	if apierrors.IsInvalid(err) || apierrors.IsRequestEntityTooLargeError(err) {
		return true
	}

	// A list in which two items have the same key fails before validation, with status 500.
	return strings.Contains(err.Error(), "failed to create typed patch object")
}

// IsImmutable reports whether err refuses a change to a field that is fixed when an object is created.
func IsImmutable(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsInvalid(err) {
		return false
	}

	for _, phrase := range immutablePhrases {
		if strings.Contains(status.ErrStatus.Message, phrase) {
			return true
		}
	}
	return false
}
