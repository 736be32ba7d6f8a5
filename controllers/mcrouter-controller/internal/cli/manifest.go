package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	strictjson "sigs.k8s.io/json"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// pathStep matches one step of a path such as "spec.pools[a.b].servers[1]".
var pathStep = regexp.MustCompile(`\[([^]]*)\]|([^.[]+)`)

// isManifest tells a manifest from a configuration, either of which can be JSON.
func isManifest(text string) bool {
	if !strings.ContainsAny(strings.TrimSpace(text)[:1], "{[/") {
		return true
	}
	var header struct{ APIVersion, Kind string }
	return json.Unmarshal([]byte(text), &header) == nil && header.APIVersion != "" && header.Kind != ""
}

// readManifest returns the Mcrouters among a file's documents, also those in a List.
func readManifest(text string) (subjects []subject, err error) {
	if err := checkSeparators(text); err != nil {
		return nil, err
	}
	budget := maxFile
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("is neither a JSON configuration nor a manifest: %w", err)
		}
		objects := document.Content
		if items := member(objects[0], "items"); items != nil {
			objects = items.Content
		}
		for _, object := range objects {
			if kind := member(object, "kind"); kind != nil && kind.Value == "Mcrouter" {
				budget = sizeLeft(object, budget)
				if budget < 0 {
					return nil, fmt.Errorf("has Mcrouters of over %d MiB, with every alias written out; split it", maxFile>>20)
				}
				subjects = append(subjects, readRouter(object, text))
			}
		}
	}
	if len(subjects) == 0 {
		return nil, errors.New("holds no Mcrouter, and is no configuration either, which would start with {")
	}
	return subjects, nil
}

func readRouter(object *yaml.Node, text string) subject {
	var router v1alpha1.Mcrouter
	faults := decode(object, &router)
	fail := func(path string, err error) {
		if err != nil {
			faults = append(faults, route.Fault{Path: path, Cause: err.Error()})
		}
	}
	if len(faults) == 0 {
		if want := v1alpha1.GroupVersion.String(); router.APIVersion != want {
			fail("apiVersion", fmt.Errorf("must be %s", want))
		}
		if router.Name == "" {
			fail("metadata.name", errors.New("is missing"))
		} else {
			fail("metadata", labels.CheckName(build.Router{Mcrouter: &router}.ChildName(), labels.MaxServiceName))
		}
		if router.Spec.Route == "" && router.Spec.Config == "" {
			fail("spec", errors.New("needs route or config"))
		}
		fail("spec.engine", checkEngine(cmp.Or(router.Spec.Engine, v1alpha1.EngineMemcachedProxy)))
	}

	return subject{title: fmt.Sprintf("Mcrouter %s: ", cmp.Or(router.Name, "with no name")), spec: router.Spec, faults: faults, locate: func(fault route.Fault) route.Fault {
		if fault.Line == 0 {
			fault.Line = find(object, fault.Path).Line
			return fault
		}
		config := find(object, "spec.config")
		if at := config.Line + fault.Line; config.Style&yaml.LiteralStyle != 0 {
			// A literal block has its lines as they are, but for the indentation.
			fault.Column += len(lineOf(text, at)) - len(lineOf(config.Value, fault.Line))
			fault.Line = at
			return fault
		}
		return route.Fault{Line: config.Line, Cause: fault.Error()}
	}}
}

// lineOf returns the line of that number, counting from 1, or "".
func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// decode reads a resource as the API server would, refusing unknown fields.
func decode(object *yaml.Node, router *v1alpha1.Mcrouter) (faults route.Faults) {
	var tree map[string]any
	err := object.Decode(&tree)
	if err != nil {
		return route.Faults{{Cause: strings.Join(strings.Fields(err.Error()), " ")}}
	}
	text, err := json.Marshal(tree)
	if err != nil {
		return route.Faults{{Cause: "has a key that is not a string; put it in quotes"}}
	}
	unknown, err := strictjson.UnmarshalStrict(text, router)
	var mismatch *json.UnmarshalTypeError
	if errors.As(err, &mismatch) {
		return route.Faults{{Path: mismatch.Field, Cause: fmt.Sprintf("must be of type %s, not %s", mismatch.Type, mismatch.Value)}}
	} else if err != nil {
		return route.Faults{{Cause: err.Error()}}
	}
	for _, fault := range unknown {
		var field strictjson.FieldError
		if errors.As(fault, &field) {
			faults = append(faults, route.Fault{Path: field.FieldPath(), Cause: "is not a field"})
		}
	}
	return faults
}

// member returns the value of a key or an index, or nil.
func member(node *yaml.Node, key string) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if index, err := strconv.Atoi(key); err == nil && node.Kind == yaml.SequenceNode && index < len(node.Content) {
		return node.Content[index]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == key {
			return node.Content[i+1]
		}
	}
	return nil
}

// find follows a path as far as it exists.
func find(node *yaml.Node, path string) *yaml.Node {
	for _, step := range pathStep.FindAllStringSubmatch(path, -1) {
		next := member(node, step[1]+step[2])
		if next == nil {
			break
		}
		node = next
	}
	return node
}
