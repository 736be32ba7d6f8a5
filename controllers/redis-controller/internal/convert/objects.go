package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	strictjson "sigs.k8s.io/json"
)

const (
	failoverKind       = "RedisFailover"
	failoverAPIVersion = "databases.spotahome.com/v1"

	// maxUnknownFields is the number at which the JSON library stops reporting them.
	maxUnknownFields = 100
)

// object is any Kubernetes object, or a list of them.
type object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Items []json.RawMessage `json:"items"`

	text json.RawMessage
}

// title starts each message about the object.
func (o object) title() string {
	name := o.Metadata.Name
	if o.Metadata.Namespace != "" {
		name = o.Metadata.Namespace + "/" + name
	}
	return printable(strings.TrimSpace(o.Kind + " " + name))
}

// readObjects returns the RedisFailovers in text, of which there is at least one, and the other objects' titles.
func readObjects(text []byte) (failovers []object, others []string, err error) {
	documents, err := splitDocuments(text)
	if err != nil {
		return nil, nil, err
	}
	objects, err := objectsIn(documents)
	if err != nil {
		return nil, nil, err
	}

	for _, o := range objects {
		if o.Kind == failoverKind {
			failovers = append(failovers, o)
		} else {
			others = append(others, o.title())
		}
	}

	if len(objects) == 0 {
		return nil, nil, errors.New("holds no RedisFailover, and no other object either")
	}
	if len(failovers) == 0 {
		return nil, nil, fmt.Errorf("holds no RedisFailover; its first object is %s", others[0])
	}
	return failovers, others, nil
}

// objectsIn replaces each list by its items, and skips empty documents.
func objectsIn(documents []json.RawMessage) ([]object, error) {
	var objects []object
	for i, document := range documents {
		if string(document) == "null" {
			continue
		}

		o := object{text: document}
		if err := json.Unmarshal(document, &o); err != nil {
			return nil, fmt.Errorf("object %d: %w", i+1, describeJSONError(err))
		}
		if o.Kind == "" {
			return nil, fmt.Errorf("object %d: kind is missing", i+1)
		}
		if o.Items == nil || !strings.HasSuffix(o.Kind, "List") {
			objects = append(objects, o)
			continue
		}

		items, err := objectsIn(o.Items)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", o.title(), err)
		}
		objects = append(objects, items...)
	}
	return objects, nil
}

// decodeFailover returns a RedisFailover, and the paths of the fields that neither operator has.
func decodeFailover(o object) (source failover, unknown []string, err error) {
	if o.APIVersion != failoverAPIVersion {
		return failover{}, nil, errors.New("apiVersion must be " + failoverAPIVersion)
	}

	strictErrs, err := strictjson.UnmarshalStrict(o.text, &source, strictjson.DisallowUnknownFields)
	if err != nil {
		return failover{}, nil, describeJSONError(err)
	}
	if len(strictErrs) >= maxUnknownFields {
		return failover{}, nil, fmt.Errorf("has %d or more unknown fields; check its indentation", maxUnknownFields)
	}

	for _, strictErr := range strictErrs {
		fieldErr, ok := errors.AsType[strictjson.FieldError](strictErr)
		if !ok {
			return failover{}, nil, strictErr
		}
		unknown = append(unknown, fieldErr.FieldPath())
	}
	return source, unknown, nil
}

// describeJSONError words a value of the wrong type without Go's names, and without the value.
func describeJSONError(err error) error {
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	if typeErr.Field == "" {
		return errors.New("is no Kubernetes object")
	}

	// The library puts the names of embedded structs in the path.
	path := strings.NewReplacer(".podFields", "", ".TypeMeta", "").Replace(typeErr.Field)
	switch typeErr.Type.Kind() {
	case reflect.String:
		return fmt.Errorf("%s takes text; put the value in quotes", path)
	case reflect.Bool:
		return fmt.Errorf("%s takes true or false, without quotes", path)
	case reflect.Slice:
		return fmt.Errorf("%s takes a list", path)
	case reflect.Map, reflect.Struct:
		return fmt.Errorf("%s takes keys and values", path)
	default:
		return fmt.Errorf("%s takes a whole number in its range, without quotes", path)
	}
}
