// Package document reads a cloud's description from the files that people keep it in.
package document

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const (
	// ConfigMapName is the name of the predecessor's ConfigMap.
	ConfigMapName = "operator-config"
	configMapKey  = "operator-config.yaml"
	// CloudName is the name and the namespace of the cloud that it describes.
	CloudName = "openstack"
	// defaultIssuer is the one that the predecessor always named.
	defaultIssuer = "letsencrypt-prod"

	// MaxBytes limits a file.
	MaxBytes = 1 << 20
	// maxDepth and maxValues limit a document after its aliases are expanded, as MaxBytes also does.
	maxDepth  = 32
	maxValues = 50_000
	maxFaults = 20
)

// Parsed is a cloud that is free of faults.
type Parsed struct {
	Cloud *v1alpha1.OpenStack
	// Warnings name the keys that have no effect.
	Warnings []string
}

// FromConfigMap reads the predecessor's ConfigMap. Lines count from the start of its document.
func FromConfigMap(configMap *corev1.ConfigMap) (Parsed, error) {
	text, found := configMap.Data[configMapKey]
	// kubectl puts a file there if it is not UTF-8.
	if binary, isBinary := configMap.BinaryData[configMapKey]; isBinary {
		text, found = string(binary), true
	}
	if !found {
		return Parsed{}, fmt.Errorf("the ConfigMap has no key %s", configMapKey)
	}
	return fromText(text, 0)
}

// fromText reads a bare document that starts after offset lines of its file.
func fromText(text string, offset int) (Parsed, error) {
	roots, err := load(strings.Repeat("\n", offset) + strings.TrimPrefix(text, "\ufeff"))
	switch {
	case err != nil:
		return Parsed{}, err
	case len(roots) > 1:
		return Parsed{}, fmt.Errorf("line %d: a second document starts here; remove the --- before it", roots[1].Line)
	case len(roots) == 0:
		// More likely a template that failed than a wish to stop every service.
		return Parsed{}, errors.New("the document is empty; for a cloud with no service, write {}")
	}
	return fromBare(roots[0])
}

// FromFile reads the ConfigMap, the bare document, the predecessor's chart values, or
// OpenStack resources. It passes over other Kubernetes objects beside them.
func FromFile(file io.Reader) (clouds []Parsed, err error) {
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	roots, err := load(string(text))
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(roots, func(root *yaml.Node) bool { return child(root, "kind") != nil }) {
		if len(roots) == 1 && isChartValues(roots[0]) {
			return one(fromChartValues(roots[0]))
		}
		return one(fromText(string(text), 0))
	}

	for _, root := range roots {
		var parsed Parsed
		switch kind := textOf(child(root, "kind")); {
		case kind == "OpenStack":
			parsed, err = fromResource(root)
		case kind == "ConfigMap" && (len(roots) == 1 || textOf(child(child(root, "metadata"), "name")) == ConfigMapName):
			parsed, err = fromManifest(root)
		case kind == "":
			err = fmt.Errorf("line %d: this object has no kind", root.Line)
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		clouds = append(clouds, parsed)
	}
	if len(clouds) == 0 {
		return nil, fmt.Errorf("there is no OpenStack and no ConfigMap %s in it", ConfigMapName)
	}
	return clouds, nil
}

func one(parsed Parsed, err error) ([]Parsed, error) {
	if err != nil {
		return nil, err
	}
	return []Parsed{parsed}, nil
}

// load returns the documents that are not empty.
func load(text string) (roots []*yaml.Node, err error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d bytes", MaxBytes)
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; !isNull(root) {
			if err := (&budget{}).spend(root, 0); err != nil {
				return nil, err
			}
			roots = append(roots, root)
		}
	}
}

// chartKeys are the predecessor's chart values. None is a key of the document.
var chartKeys = []string{"configMap", "crd", "hostAliases", "nodeSelector", "secretName", "sentryDSN", "tolerations"}

func isChartValues(root *yaml.Node) bool {
	return child(root, "configMap") != nil || child(root, "crd") != nil
}

func fromChartValues(root *yaml.Node) (Parsed, error) {
	d := newDecoder(true)
	for _, entry := range d.entries(root, "") {
		if !slices.Contains(chartKeys, entry.key.Value) {
			d.unknown(entry.key, "", chartKeys)
		}
	}
	parsed, err := fromBare(cmp.Or(child(root, "configMap"), &yaml.Node{}))
	return parsed, errors.Join(d.err(), err)
}

func fromManifest(root *yaml.Node) (Parsed, error) {
	if name := textOf(child(child(root, "metadata"), "name")); name != ConfigMapName {
		return Parsed{}, fmt.Errorf("line %d: the ConfigMap is named %q, and only %s is read", root.Line, name, ConfigMapName)
	}
	text := child(child(root, "data"), configMapKey)
	switch {
	case text == nil:
		return Parsed{}, fmt.Errorf("line %d: the ConfigMap has no key %s under data", root.Line, configMapKey)
	case text.Kind != yaml.ScalarNode:
		return Parsed{}, fmt.Errorf("line %d: %s must be text; put | after its colon", text.Line, configMapKey)
	case text.Style&yaml.LiteralStyle != 0:
		return fromText(text.Value, text.Line)
	}
	parsed, err := fromText(textOf(text), 0)
	if err != nil {
		err = fmt.Errorf("within the text at line %d:\n%w", text.Line, err)
	}
	return parsed, err
}

func fromBare(root *yaml.Node) (Parsed, error) {
	cloud := &v1alpha1.OpenStack{ObjectMeta: metav1.ObjectMeta{Name: CloudName, Namespace: CloudName}}
	d := newDecoder(true)
	parsed, err := d.finish(cloud, "", &cloud.Spec, d.value(root, reflect.TypeOf(cloud.Spec), ""))
	if err != nil {
		return parsed, err
	}
	// The predecessor ran these two whatever its document said.
	cloud.Spec.Chronyd = cmp.Or(cloud.Spec.Chronyd, &v1alpha1.NodeAgent{})
	cloud.Spec.LibvirtdExporter = cmp.Or(cloud.Spec.LibvirtdExporter, &v1alpha1.NodeAgent{})
	for _, each := range service.Wanted(&cloud.Spec) {
		ingress := each.Section(&cloud.Spec).Ingress
		if ingress != nil && ingress.Issuer+ingress.ClusterIssuer+ingress.TLSSecretName == "" {
			ingress.ClusterIssuer = defaultIssuer
		}
	}
	return parsed, nil
}

func fromResource(root *yaml.Node) (Parsed, error) {
	d, cloud := newDecoder(false), &v1alpha1.OpenStack{}
	if version := v1alpha1.GroupVersion.String(); textOf(child(root, "apiVersion")) != version {
		d.fail(root, "apiVersion", "must be "+version)
	}
	if name := textOf(child(child(root, "metadata"), "name")); len(name) > 63 || validation.IsDNS1123Subdomain(name) != nil {
		d.fail(root, "metadata.name", "must be 1 to 63 lower-case letters, digits, dashes and dots")
	}
	if namespace := textOf(child(child(root, "metadata"), "namespace")); namespace != "" && validation.IsDNS1123Label(namespace) != nil {
		d.fail(root, "metadata.namespace", "must be 1 to 63 lower-case letters, digits and dashes")
	}
	if spec := child(root, "spec"); spec == nil || isNull(spec) {
		d.fail(root, "spec", "is missing")
	}
	parsed, err := d.finish(cloud, "spec", cloud, d.value(root, reflect.TypeOf(*cloud), ""))
	cloud.Namespace, cloud.Status = cmp.Or(cloud.Namespace, metav1.NamespaceDefault), v1alpha1.OpenStackStatus{}
	return parsed, err
}

// finish stores value in target, which is or lies in cloud, and checks the spec, whose path is at.
func (d *decoder) finish(cloud *v1alpha1.OpenStack, at string, target, value any) (Parsed, error) {
	if len(d.faults) == 0 {
		spec := value
		if whole, ok := value.(map[string]any); ok && at != "" {
			spec = whole[at]
		}
		d.report(at, checkSchema(spec))
	}
	if len(d.faults) > 0 {
		return Parsed{}, d.err()
	}
	encoded, err := json.Marshal(value)
	if err = cmp.Or(err, json.Unmarshal(encoded, target)); err != nil {
		return Parsed{}, err
	}
	d.report(at, service.Validate(&cloud.Spec))
	if own := cloud.Spec.Ceilometer; own != nil && own.DBURI != "" {
		d.warnings = append(d.warnings, "ceilometer.dbUri has no effect; run the event collector yourself, and name it in ceilometer.publishers")
	}
	if own := cloud.Spec.Ceilometer; own != nil && len(own.Transports) == 0 && cloud.Spec.Nova == nil {
		d.warnings = append(d.warnings, "ceilometer has no Nova and no transports to listen to, unless settings or Secret ceilometer-config name a broker")
	}
	for _, fault := range service.BackupFaults(&cloud.Spec) {
		// The predecessor's database operator knew more kinds of storage, and the cloud is of use without.
		if strings.HasSuffix(fault.Path, ".url") {
			d.warnings = append(d.warnings, "no backup is taken, since "+fault.Path+" "+fault.Message)
		} else {
			d.report(at, []service.Fault{fault})
		}
	}
	return Parsed{Cloud: cloud, Warnings: d.warnings}, d.err()
}
