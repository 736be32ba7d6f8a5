package build

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// LedgerName names the Secret that records which databases and volumes have held data.
const LedgerName = "flotilla-data-ledger"

// Ledger returns that Secret with no entries.
func Ledger(cloud *v1alpha1.OpenStack) *corev1.Secret {
	return Secret(identity(cloud, Name, LedgerName), LedgerName, nil)
}
