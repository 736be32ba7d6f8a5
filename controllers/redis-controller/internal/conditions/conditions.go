// Package conditions sets the conditions that both kinds of cluster derive in the same way.
package conditions

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// dataLostDuration is how long the DataLost condition stays true. status.dataLostAt stays for good.
const dataLostDuration = 24 * time.Hour

// SetProtected lists the safeguards that are not in force. Each check returns no reason if its safeguard is, and the
// first reason becomes that of the condition.
func SetProtected[View any](pass *reconciler.Pass, view View, checks ...func(View) (reason, message string)) {
	var reasons, messages []string
	for _, check := range checks {
		reason, message := check(view)
		if reason != "" {
			reasons = append(reasons, reason)
			messages = append(messages, message)
		}
	}

	if len(reasons) == 0 {
		pass.SetCondition(v1beta1.Protected, true, v1beta1.ReasonAllPromises, "")
		return
	}
	pass.SetCondition(v1beta1.Protected, false, reasons[0], strings.Join(messages, ". Also, "))
}

// SetDataLost says whether keys were lost recently. lostAt is nil if they never were, and describe is then not called.
func SetDataLost(pass *reconciler.Pass, lostAt *metav1.Time, describe func() string) {
	if lostAt != nil && time.Since(lostAt.Time) < dataLostDuration {
		pass.SetCondition(v1beta1.DataLost, true, v1beta1.ReasonCameBackEmpty, describe())
		return
	}
	pass.SetCondition(v1beta1.DataLost, false, v1beta1.ReasonNoRecentLoss, "")
}
