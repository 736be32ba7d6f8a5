package route

import (
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// readDocument reads spec.config, and expands its macros. Its error is an ErrorList.
func readDocument(spec *v1alpha1.McrouterSpec, routePrefix string, sources Sources) (*node, error) {
	written, err := jsonm.Read("", spec.Config)
	if err != nil {
		return nil, asErrorList(err)
	}

	region, cluster, _ := strings.Cut(strings.Trim(routePrefix, "/"), "/")
	constants := map[string]string{"default-route": routePrefix, "default-region": region, "default-cluster": cluster}
	maps.Copy(constants, spec.ConfigParams)

	expanded, err := jsonm.Expand(written, jsonm.Environment{Constants: constants, Import: sources.Import})
	if err != nil {
		return nil, asErrorList(err)
	}

	root := &node{}
	root.fill(expanded)
	return root, nil
}

func asErrorList(err error) ErrorList {
	located, _ := errors.AsType[jsonm.Error](err)
	return ErrorList{errorAt(located.Position, "", located.Message)}
}

// fill copies a value, with everything in it, into n.
func (n *node) fill(value *jsonm.Value) {
	n.position = value.Position
	switch value.Kind {
	case jsonm.Null:
		n.kind, n.text = kindNull, "null"
	case jsonm.Bool:
		n.kind, n.text = kindBool, strconv.FormatBool(value.Bool)
	case jsonm.Int:
		n.kind, n.text = kindNumber, strconv.FormatInt(value.Int, 10)
	case jsonm.Double:
		n.kind, n.text = kindNumber, formatDouble(value.Double)
	case jsonm.String:
		n.kind, n.text = kindString, value.Text
	case jsonm.List:
		n.kind = kindList
		for i, item := range value.Items {
			n.add(strconv.Itoa(i), "", "").fill(item)
		}
	case jsonm.Object:
		n.kind = kindObject
		for i, item := range value.Items {
			n.add(value.Keys[i], "", "").fill(item)
		}
	}
}

// formatDouble keeps a point in the number, because some fields of mcrouter refuse a whole one.
func formatDouble(number float64) string {
	text := strconv.FormatFloat(number, 'g', -1, 64)
	if strings.ContainsAny(text, ".e") {
		return text
	}
	return text + ".0"
}

// Document returns spec.config as plain JSON, with its macros expanded and the servers of every pool listed. mcrouter
// runs its own preprocessor on it, so every text is escaped. It returns "" if the spec has pools and a route instead.
func (c Config) Document() string {
	if c.node.position.Line == 0 {
		return ""
	}
	var text strings.Builder
	c.node.writeJSON(&text)
	return text.String() + "\n"
}

func (n *node) writeJSON(out *strings.Builder) {
	switch n.kind {
	case kindString:
		out.Write(hujson.String(jsonm.Escape(n.text)))
	case kindList:
		out.WriteByte('[')
		n.writeItems(out)
		out.WriteByte(']')
	case kindObject:
		out.WriteByte('{')
		n.writeItems(out)
		out.WriteByte('}')
	default:
		out.WriteString(n.text)
	}
}

func (n *node) writeItems(out *strings.Builder) {
	for i, item := range n.items {
		if i > 0 {
			out.WriteByte(',')
		}
		if item.replacement != nil {
			item = item.replacement
		}
		if n.kind == kindObject {
			out.Write(hujson.String(jsonm.Escape(item.key)))
			out.WriteByte(':')
		}
		item.writeJSON(out)
	}
}
