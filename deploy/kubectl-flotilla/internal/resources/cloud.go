package resources

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// ServiceCondition returns the condition of one of status.services, such as GlanceReady, or an empty one.
func ServiceCondition(cloud *infrastructurev1.OpenStack, service string) metav1.Condition {
	for _, condition := range cloud.Status.Conditions {
		if strings.EqualFold(condition.Type, strings.ReplaceAll(service, "-", "")+common.Ready) {
			return condition
		}
	}
	return metav1.Condition{}
}
