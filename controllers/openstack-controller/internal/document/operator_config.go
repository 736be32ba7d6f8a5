package document

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	// defaultClusterIssuer is the issuer that the predecessor named on every Ingress.
	defaultClusterIssuer = "letsencrypt-prod"

	byteOrderMark = "\ufeff"
)

// chartKeys are the top-level keys of the predecessor's chart values. None of them is also a
// top-level key of its configuration.
var chartKeys = []string{"configMap", "crd", "hostAliases", "nodeSelector", "secretName", "sentryDSN", "tolerations"}

func isChartValues(root *yaml.Node) bool {
	return lookup(root, "configMap") != nil || lookup(root, "crd") != nil
}

// fromChartValues reads the configuration under the key configMap of the predecessor's chart values.
func fromChartValues(root *yaml.Node) (Parsed, error) {
	found := newFindings()
	for _, entry := range mappingEntries(root, "", found) {
		if !slices.Contains(chartKeys, entry.key.Value) {
			found.addUnknownKey(entry.key, "", chartKeys)
		}
	}

	config := lookup(root, "configMap")
	if config == nil {
		config = &yaml.Node{}
	}
	parsed, err := fromConfig(config)
	return parsed, errors.Join(found.err(), err)
}

// fromConfigMapManifest reads the configuration inside the YAML of the predecessor's ConfigMap.
func fromConfigMapManifest(root *yaml.Node) (Parsed, error) {
	text := lookup(root, "data", configMapKey)
	if text == nil {
		return Parsed{}, fmt.Errorf("line %d: the ConfigMap has no key %s under data", root.Line, configMapKey)
	}
	if text.Kind != yaml.ScalarNode {
		return Parsed{}, fmt.Errorf("line %d: %s must be text; put | after its colon", text.Line, configMapKey)
	}

	// Only in a | block is each line of the text also a line of the file.
	if text.Style&yaml.LiteralStyle != 0 {
		return fromConfigText(text.Value, text.Line)
	}

	parsed, err := fromConfigText(lookupText(text), 0)
	if err != nil {
		return Parsed{}, fmt.Errorf("within the text at line %d:\n%w", text.Line, err)
	}
	return parsed, nil
}

// fromConfigText reads the predecessor's configuration from text that has linesBefore lines of its
// file before it.
func fromConfigText(text string, linesBefore int) (Parsed, error) {
	// Blank lines in front make the parser count lines as the file does.
	padded := strings.Repeat("\n", linesBefore) + strings.TrimPrefix(text, byteOrderMark)
	documents, err := parseYAML(padded)
	if err != nil {
		return Parsed{}, err
	}

	if len(documents) == 0 {
		// This is more likely a template that failed than a wish to stop every service.
		return Parsed{}, errors.New("the document is empty; for a cloud with no service, write {}")
	}
	if len(documents) > 1 {
		return Parsed{}, fmt.Errorf("line %d: a second document starts here; remove the --- before it",
			documents[1].Line)
	}
	return fromConfig(documents[0])
}

// fromConfig reads the predecessor's configuration.
func fromConfig(root *yaml.Node) (Parsed, error) {
	found := newFindings()
	lenient := decoder{lenient: true, found: found}
	value := lenient.decode(root, reflect.TypeFor[v1alpha1.OpenStackSpec](), "")
	if err := found.err(); err != nil {
		return Parsed{}, err
	}

	spec, err := checkSpec(value, "", found)
	if err != nil {
		return Parsed{}, err
	}
	setPredecessorDefaults(&spec)

	cloud := &v1alpha1.OpenStack{
		ObjectMeta: metav1.ObjectMeta{Name: CloudName, Namespace: CloudName},
		Spec:       spec,
	}
	return Parsed{Cloud: cloud, Warnings: found.warnings}, nil
}

// setPredecessorDefaults spells out what the predecessor did without being asked.
func setPredecessorDefaults(spec *v1alpha1.OpenStackSpec) {
	for _, s := range service.All {
		if s.EnableAsPredecessor != nil {
			s.EnableAsPredecessor(spec)
		}
	}

	for _, wanted := range service.Wanted(spec) {
		ingress := wanted.Section(spec).Ingress
		if ingress == nil {
			continue
		}
		if ingress.Issuer == "" && ingress.ClusterIssuer == "" && ingress.TLSSecretName == "" {
			ingress.ClusterIssuer = defaultClusterIssuer
		}
	}
}
