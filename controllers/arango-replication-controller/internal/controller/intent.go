package controller

import (
	"fmt"
	"strconv"
	"time"

	"k8s.io/utils/ptr"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

const defaultStopTimeoutSeconds = 900

var booleanAnnotations = []string{
	replicationv1.ForceStopAnnotation,
	replicationv1.OrphanAnnotation,
	replicationv1.OverwriteAnnotation,
}

// intentOf reads what the user asks for from the spec and the annotations, and applies the defaults.
func intentOf(resource *replication) lifecycle.Intent {
	cancellation := resource.Spec.Cancellation
	timeoutSeconds := ptr.Deref(cancellation.TimeoutSeconds, defaultStopTimeoutSeconds)

	// A missing or invalid URL gives "", which matches no source.
	replaceSource, _ := syncmaster.NormalizeURL(resource.Annotations[replicationv1.ReplaceSourceAnnotation])

	return lifecycle.Intent{
		Deleted: resource.DeletionTimestamp != nil,

		ForceStop:     annotationIsTrue(resource, replicationv1.ForceStopAnnotation),
		Orphan:        annotationIsTrue(resource, replicationv1.OrphanAnnotation),
		Overwrite:     annotationIsTrue(resource, replicationv1.OverwriteAnnotation),
		ReplaceSource: replaceSource,

		ResetFailedShards: resource.Spec.ResetFailedShards,
		EnsureInSync:      ptr.Deref(cancellation.EnsureInSync, true),
		SourceReadOnly:    ptr.Deref(cancellation.SourceReadOnly, false),
		CleanUpSource:     cancellation.CleanUpSource,
		ForceAfterTimeout: cancellation.ForceAfterTimeout,
		StopTimeout:       time.Duration(timeoutSeconds) * time.Second,
	}
}

func annotationIsTrue(resource *replication, name string) bool {
	value, err := strconv.ParseBool(resource.Annotations[name])
	return err == nil && value
}

// invalidAnnotationNotice returns a prefix for the Ready message if an annotation is ignored because
// of its value, and otherwise "". In a disaster, the user must not be left to guess why nothing happens.
func invalidAnnotationNotice(resource *replication) string {
	for _, name := range booleanAnnotations {
		value, isSet := resource.Annotations[name]
		if !isSet {
			continue
		}
		if _, err := strconv.ParseBool(value); err != nil {
			return fmt.Sprintf("the annotation %s is ignored, since %.40q is neither true nor false; ", name, value)
		}
	}
	return ""
}
