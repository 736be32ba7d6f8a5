package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// embeddedStructPattern matches the names of Go structs, which a JSON error has in its path among those of the fields.
var embeddedStructPattern = regexp.MustCompile(`\b[A-Z]\w*\.`)

// isManifest tells a manifest from an mcrouter configuration. text must not be blank.
func isManifest(text string) bool {
	firstCharacter := strings.TrimSpace(text)[:1]
	looksLikeJSON := strings.ContainsAny(firstCharacter, "{[/")
	if !looksLikeJSON {
		return true
	}

	// A manifest can be JSON too.
	var header struct {
		APIVersion string
		Kind       string
	}
	err := json.Unmarshal([]byte(text), &header)
	return err == nil && header.APIVersion != "" && header.Kind != ""
}

// readManifest returns the Mcrouters in a manifest. One that names a ConfigMap imports from that if the manifest has
// it, and otherwise through readFile.
func readManifest(text string, readFile func(string) (string, bool, error)) ([]input, error) {
	if err := checkValueCount(text); err != nil {
		return nil, err
	}

	var inputs []input
	var configMaps []*yaml.Node
	bytesLeft := maxFileBytes
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("is neither a JSON configuration nor a manifest: %w", err)
		}

		configMaps = append(configMaps, objectsIn(&document, "ConfigMap")...)
		for _, object := range objectsIn(&document, "Mcrouter") {
			bytesLeft = subtractExpandedSize(bytesLeft, object)
			if bytesLeft < 0 {
				return nil, fmt.Errorf("has Mcrouters of over %d MiB, with every alias written out; split it", maxFileMiB)
			}
			inputs = append(inputs, readMcrouter(&manifestSource{text: text, object: object}))
		}
	}

	if len(inputs) == 0 {
		return nil, errors.New("holds no Mcrouter, and is no configuration either, which would start with {")
	}
	for i, in := range inputs {
		if name := in.spec.ImportConfigMap; name != "" {
			inputs[i].readImport = importsFrom(configMaps, namespaceOf(in.source.object), name, readFile)
		}
	}
	return inputs, nil
}

// importsFrom returns a function that reads the keys of the ConfigMap of that name, or fallback if there is none.
func importsFrom(
	configMaps []*yaml.Node, namespace, name string, fallback func(string) (string, bool, error),
) func(string) (string, bool, error) {
	for _, configMap := range configMaps {
		// An object without a namespace can be applied to any.
		isElsewhere := namespace != "" && cmp.Or(namespaceOf(configMap), namespace) != namespace
		if isElsewhere || followPath(configMap, "metadata.name").Value != name {
			continue
		}
		return func(key string) (string, bool, error) {
			file := childNode(followPath(configMap, "data"), key)
			if file == nil {
				return "", false, nil
			}
			return cmp.Or(file.Alias, file).Value, true, nil
		}
	}
	return fallback
}

func namespaceOf(object *yaml.Node) string {
	return followPath(object, "metadata.namespace").Value
}

// objectsIn returns the objects of one kind in a YAML document, which is one object or a List.
func objectsIn(document *yaml.Node, wantedKind string) []*yaml.Node {
	objects := document.Content
	if items := childNode(objects[0], "items"); items != nil {
		objects = items.Content
	}

	var found []*yaml.Node
	for _, object := range objects {
		kind := childNode(object, "kind")
		if kind != nil && kind.Value == wantedKind {
			found = append(found, object)
		}
	}
	return found
}

func readMcrouter(source *manifestSource) input {
	var resource v1alpha1.Mcrouter
	errs := decodeStrictly(source.object, &resource)
	if len(errs) == 0 {
		errs = checkResource(&resource)
	}

	// What kubectl prints of a router has the hashing that it serves.
	resource.Spec.Hashing = cmp.Or(resource.Status.Hashing, resource.Spec.Hashing)

	return input{
		spec:   resource.Spec,
		title:  fmt.Sprintf("Mcrouter %s: ", cmp.Or(resource.Name, "with no name")),
		errors: errs,
		source: source,
	}
}

// decodeStrictly decodes an object as the API server would, and refuses unknown fields.
func decodeStrictly(object *yaml.Node, resource *v1alpha1.Mcrouter) route.ErrorList {
	// The API types have only JSON tags, so the object goes through JSON.
	var fields map[string]any
	if err := object.Decode(&fields); err != nil {
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		return route.ErrorList{{Message: oneLine}}
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return route.ErrorList{{Message: "has a key that is not a string; put it in quotes"}}
	}

	strictErrs, err := strictjson.UnmarshalStrict(text, resource)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		message := fmt.Sprintf("must be of type %s, not %s", typeErr.Type, typeErr.Value)
		path := embeddedStructPattern.ReplaceAllString(typeErr.Field, "")
		return route.ErrorList{{Path: path, Message: message}}
	}
	if err != nil {
		return route.ErrorList{{Message: err.Error()}}
	}

	var errs route.ErrorList
	for _, strictErr := range strictErrs {
		if fieldErr, ok := errors.AsType[strictjson.FieldError](strictErr); ok {
			errs = append(errs, route.Error{Path: fieldErr.FieldPath(), Message: "is not a field"})
		}
	}
	return errs
}

// checkResource makes the checks of the API server that route.Parse does not repeat and that rendering depends on.
// Applying the CRD's own rules would link CEL, which adds about 5 MiB to a controller that is near its memory target.
func checkResource(resource *v1alpha1.Mcrouter) route.ErrorList {
	var errs route.ErrorList

	if want := v1alpha1.GroupVersion.String(); resource.APIVersion != want {
		errs = append(errs, route.Error{Path: "apiVersion", Message: "must be " + want})
	}

	childName := build.Router{Mcrouter: resource}.ChildName()
	if resource.Name == "" {
		errs = append(errs, route.Error{Path: "metadata.name", Message: "is missing"})
	} else if err := labels.CheckName(childName, labels.MaxServiceName); err != nil {
		errs = append(errs, route.Error{Path: "metadata", Message: err.Error()})
	}

	if resource.Spec.Route == "" && resource.Spec.Config == "" {
		errs = append(errs, route.Error{Path: "spec", Message: "needs route or config"})
	}

	hashings := []v1alpha1.Hashing{"", v1alpha1.HashingMcrouter, v1alpha1.HashingJump}
	if !slices.Contains(hashings, resource.Spec.Hashing) {
		errs = append(errs, route.Error{Path: "spec.hashing", Message: "must be Mcrouter or Jump"})
	}

	engineName := cmp.Or(resource.Spec.Engine, v1alpha1.EngineMemcachedProxy)
	if err := checkEngineName(engineName); err != nil {
		errs = append(errs, route.Error{Path: "spec.engine", Message: err.Error()})
	}
	return errs
}
