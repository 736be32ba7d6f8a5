package harness

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Prometheus is a real Prometheus server in a sandbox.
type Prometheus struct {
	client  *http.Client
	address string
}

// Rule is the state of an alerting rule.
type Rule struct {
	Name      string
	Query     string
	Health    string
	LastError string
	// Alerts are pending or firing.
	Alerts []struct{ Labels map[string]string }
}

// StartPrometheus starts a server with the PodMonitors and PrometheusRules of those namespaces. It scrapes every
// few seconds, whatever the monitors ask for, and only the pods that exist when it starts.
func (s Sandbox) StartPrometheus(namespaces ...string) Prometheus {
	GinkgoHelper()
	const name = "prometheus"
	Create(&corev1.ConfigMap{ObjectMeta: s.Meta(name), Data: prometheusFiles(namespaces)})

	pod := s.runPod(name, corev1.PodSpec{
		Containers: []corev1.Container{{
			Name:  name,
			Image: Image("prometheus:dev"),
			Args:  []string{"--config.file=/config/prometheus.yml", "--storage.tsdb.path=/data"},
			VolumeMounts: []corev1.VolumeMount{
				{Name: "config", MountPath: "/config"},
				{Name: "data", MountPath: "/data"},
			},
		}},
		Volumes: []corev1.Volume{ConfigMapVolume("config", name), emptyDir("data")},
	})

	server := Prometheus{
		client:  &http.Client{Timeout: time.Minute, Transport: s.Transport()},
		address: pod.Status.PodIP + ":9090",
	}
	Eventually(server.Query).WithArguments("up").ShouldNot(BeEmpty(), "Prometheus does not scrape")
	return server
}

// Query returns the labels of each series in the result of an instant query.
func (p Prometheus) Query(query string) ([]map[string]string, error) {
	var data struct {
		Result []struct{ Metric map[string]string }
	}
	if err := getFromPrometheus(p, "query?query="+url.QueryEscape(query), &data); err != nil {
		return nil, err
	}

	var series []map[string]string
	for _, result := range data.Result {
		series = append(series, result.Metric)
	}
	return series, nil
}

// Rules returns the state of the alerts of a PrometheusRule.
func (p Prometheus) Rules(prometheusRule client.Object) ([]Rule, error) {
	var data struct {
		Groups []struct{ Rules []Rule }
	}
	if err := getFromPrometheus(p, "rules?file[]=/config/"+ruleFile(prometheusRule), &data); err != nil {
		return nil, err
	}

	var rules []Rule
	for _, group := range data.Groups {
		rules = append(rules, group.Rules...)
	}
	return rules, nil
}

// getFromPrometheus calls the HTTP API, and decodes the "data" field of its response.
func getFromPrometheus[T any](p Prometheus, path string, data *T) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.address+"/api/v1/"+path, nil)
	if err != nil {
		return fmt.Errorf("building the request for %s: %w", path, err)
	}

	response, err := p.client.Do(request)
	if err != nil {
		return fmt.Errorf("calling Prometheus: %w", err)
	}
	defer response.Body.Close()

	body := struct {
		Error string
		Data  *T
	}{Data: data}
	if err := json.NewDecoder(response.Body).Decode(&body); err != nil {
		return fmt.Errorf("decoding a response with status %s: %w", response.Status, err)
	}
	if body.Error != "" {
		return fmt.Errorf("calling Prometheus: %s: %s", response.Status, body.Error)
	}
	return nil
}
