package monitoring

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/test/internal/grafana"
	"github.com/flotilla/flotilla/test/internal/promql"
)

var _ = Describe("The dashboards", func() {
	It("exist for every controller, parse, and read only the chosen namespace", func(ctx SpecContext) {
		for _, values := range glob("*/values.yaml") {
			dashboard, err := grafana.Read(filepath.Join(filepath.Dir(values), "dashboard.json"), "shop", "carts")
			Expect(err).NotTo(HaveOccurred())

			selectors := promql.Selectors(ctx, dashboard.Queries(), "job", "namespace")
			Expect(selectors).To(HaveEach(ContainSubstring(`"shop`)), dashboard.Title)
		}
	})

	It("have every metric of a query found", func(ctx SpecContext) {
		Expect(promql.Selectors(ctx, []string{
			`sum by (pod) (rate(a_total{job="x",status="}"}[1m])) / on (pod) b:c or vector(0)`,
			`label_replace({__name__="d"}, "e", "f{g}", "", "") > bool a_total{job="x"}`,
		}, "job")).To(ConsistOf(`a_total{job="x"}`, "b:c{}", `{__name__="d"}`))
	})
})
