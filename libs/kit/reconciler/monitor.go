package reconciler

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/monitoring"
)

// Monitor applies the PodMonitor and PrometheusRule of target, if they are wanted and their CRDs
// exist, and sets the Monitored condition.
func (p *Pass) Monitor(
	ctx context.Context, target monitoring.Target, settings common.Monitoring, exporting bool,
) error {
	if !settings.On() || !exporting {
		p.SetCondition(common.Monitored, false, common.ReasonDisabled, "spec.monitoring or spec.exporter is not enabled")
		return nil
	}

	objects := []client.Object{target.PrometheusRule(settings.Labels)}
	if target.Port != "" {
		objects = append(objects, target.PodMonitor(settings.Labels))
	}

	crdsMissing := false
	for _, object := range objects {
		if !p.Installed(object) {
			crdsMissing = true
			continue
		}
		if err := p.Apply(ctx, object); err != nil {
			return err
		}
	}

	if crdsMissing {
		p.SetCondition(common.Monitored, false, common.ReasonCRDsMissing,
			"install the PodMonitor and PrometheusRule CRDs of prometheus-operator to get scraping and alerts")
		return nil
	}
	p.SetCondition(common.Monitored, true, common.ReasonApplied, "")
	return nil
}
