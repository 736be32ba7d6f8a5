package harness

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// The test cluster has no prometheus-operator. This file writes the configuration that it would.

type prometheusConfig struct {
	Global        map[string]string `json:"global"`
	RuleFiles     []string          `json:"rule_files"`
	ScrapeConfigs []scrapeConfig    `json:"scrape_configs"`
}

type scrapeConfig struct {
	Job         string         `json:"job_name"`
	Path        string         `json:"metrics_path,omitempty"`
	HonorLabels bool           `json:"honor_labels"`
	Targets     []staticConfig `json:"static_configs"`
}

type staticConfig struct {
	Targets []string          `json:"targets"`
	Labels  map[string]string `json:"labels"`
}

// prometheusFiles returns prometheus.yml and the rule files for those namespaces, by file name.
func prometheusFiles(namespaces []string) map[string]string {
	GinkgoHelper()
	files := map[string]string{}
	config := prometheusConfig{
		Global:    map[string]string{"scrape_interval": "3s", "evaluation_interval": "3s"},
		RuleFiles: []string{"*.rules"},
	}

	for _, namespace := range namespaces {
		var monitors monitoringv1.PodMonitorList
		Expect(Cluster.List(ctx, &monitors, client.InNamespace(namespace))).To(Succeed())
		for _, monitor := range monitors.Items {
			config.ScrapeConfigs = append(config.ScrapeConfigs, scrapeConfigOf(monitor))
		}

		var rules monitoringv1.PrometheusRuleList
		Expect(Cluster.List(ctx, &rules, client.InNamespace(namespace))).To(Succeed())
		for _, rule := range rules.Items {
			files[ruleFile(&rule)] = toYAML(rule.Spec)
		}
	}

	files["prometheus.yml"] = toYAML(config)
	return files
}

func ruleFile(rule client.Object) string {
	return rule.GetNamespace() + "." + rule.GetName() + ".rules"
}

func toYAML[T any](value T) string {
	GinkgoHelper()
	text, err := yaml.Marshal(value)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// scrapeConfigOf finds the targets of a PodMonitor, and gives them the labels that prometheus-operator would.
func scrapeConfigOf(monitor monitoringv1.PodMonitor) scrapeConfig {
	GinkgoHelper()
	endpoint := monitor.Spec.PodMetricsEndpoints[0]
	supported := monitoringv1.PodMonitorSpec{
		Selector: monitor.Spec.Selector,
		PodMetricsEndpoints: []monitoringv1.PodMetricsEndpoint{{
			Port:        endpoint.Port,
			Path:        endpoint.Path,
			Interval:    endpoint.Interval,
			HonorLabels: endpoint.HonorLabels,
		}},
	}
	Expect(monitor.Spec).To(Equal(supported), "PodMonitor %s sets a field that is not translated here", monitor.Name)

	selector, err := metav1.LabelSelectorAsSelector(&monitor.Spec.Selector)
	Expect(err).NotTo(HaveOccurred())

	config := scrapeConfig{
		Job:         monitor.Namespace + "/" + monitor.Name,
		Path:        endpoint.Path,
		HonorLabels: endpoint.HonorLabels,
	}
	for _, pod := range Pods(monitor.Namespace, client.MatchingLabelsSelector{Selector: selector}) {
		if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
			config.Targets = append(config.Targets, targetsOf(pod, *endpoint.Port)...)
		}
	}
	return config
}

func targetsOf(pod corev1.Pod, portName string) []staticConfig {
	var targets []staticConfig
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Name != portName {
				continue
			}

			targets = append(targets, staticConfig{
				Targets: []string{fmt.Sprintf("%s:%d", pod.Status.PodIP, port.ContainerPort)},
				Labels:  map[string]string{"namespace": pod.Namespace, "pod": pod.Name, "container": container.Name},
			})
		}
	}
	return targets
}
