package route

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

// kind is the type of a JSON value, in words that fit a message.
type kind string

const (
	object  kind = "an object"
	list    kind = "a list"
	text    kind = "a string"
	number  kind = "a number"
	boolean kind = "true or false"
	null    kind = "null"
)

var (
	kinds = map[hujson.Kind]kind{'{': object, '[': list, '"': text, '0': number, 't': boolean, 'f': boolean, 'n': null}
	// namedByUser are the fields whose keys are names, which a path puts in brackets.
	namedByUser = []string{"pools", "named_handles", "routes", "policies", "operation_policies", "macros"}
	syntaxError = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)$`)
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// value is a JSON value that knows its place. A spec's own pools and route take
// this form too, so that one parser reads both.
type value struct {
	kind kind
	// text is a string's content, or another literal as written.
	text string
	// items are a list's elements or an object's members.
	items []*value

	parent *value
	// key is the name of a member, or the index of an element.
	key          string
	line, column int
	// read is true for a member that the parser has looked at.
	read bool
	// source is nil for a spec's own fields.
	source *hujson.Value
}

func (v *value) add(key string, kind kind, text string) *value {
	item := &value{kind: kind, text: text, parent: v, key: key}
	v.items = append(v.items, item)
	return item
}

// get returns a member of an object, or nil.
func (v *value) get(key string) *value {
	if v.kind != object {
		return nil
	}
	for _, member := range v.items {
		if member.key == key {
			member.read = true
			return member
		}
	}
	return nil
}

func (v *value) path() string {
	switch {
	case v.parent == nil:
		return v.key
	case v.parent.kind == list, slices.Contains(namedByUser, v.parent.key):
		return fmt.Sprintf("%s[%.128s]", v.parent.path(), v.key)
	}
	return strings.TrimPrefix(fmt.Sprintf("%s.%.128s", v.parent.path(), v.key), ".")
}

// Place is where a part of a configuration was written.
type Place struct{ at *value }

// Fault returns a fault at that place.
func (p Place) Fault(format string, args ...any) Fault {
	return Fault{Line: p.at.line, Column: p.at.column, Path: p.at.path(), Cause: fmt.Sprintf(format, args...)}
}

// Refusal is a Fault that is put into words only if an engine meets it.
type Refusal struct {
	Place
	// What is the thing that was asked for, such as "weighted hashing".
	What string
}

// FirstRefusals returns those that a message has room for. Each place counts once, though
// all servers of a pool may share it.
func FirstRefusals(refusals []Refusal) []Refusal {
	var first []Refusal
	for _, refusal := range refusals {
		if slices.Contains(first, refusal) {
			continue
		}
		first = append(first, refusal)
		slices.SortStableFunc(first, func(a, b Refusal) int { return cmp.Or(a.at.line-b.at.line, a.at.column-b.at.column) })
		first = first[:min(len(first), MaxFaults)]
	}
	return first
}

// document is a configuration as it was written.
type document struct {
	root   *value
	source hujson.Value
	// lines holds the offset at which each line starts.
	lines []int
	// macro is the first use of mcrouter's preprocessor, if any.
	macro *value
}

// readDocument reads JSON that may have comments and trailing commas.
func readDocument(written string) (*document, error) {
	if len(written) > MaxBytes {
		return nil, Faults{{Line: 1, Column: 1, Cause: fmt.Sprintf("the configuration has %d bytes, and the limit is %d", len(written), MaxBytes)}}
	}
	written = strings.TrimRight(lineEnds.Replace(strings.TrimPrefix(written, "\ufeff")), " \t\n")
	if written == "" {
		return nil, Faults{{Line: 1, Column: 1, Cause: "the configuration is empty"}}
	}
	// A comment on the last line needs its line end.
	data := []byte(written + "\n")
	if err := checkShape(data); err != nil {
		return nil, err
	}
	doc := &document{lines: []int{0}, root: &value{}}
	for at, b := range data {
		if b == '\n' {
			doc.lines = append(doc.lines, at+1)
		}
	}

	var err error
	if doc.source, err = hujson.Parse(data); err != nil {
		fault := Fault{Line: 1, Column: 1, Cause: err.Error()}
		if parts := syntaxError.FindStringSubmatch(err.Error()); parts != nil {
			fault.Line, _ = strconv.Atoi(parts[1])
			fault.Column, _ = strconv.Atoi(parts[2])
			fault.Line, fault.Cause = min(fault.Line, bytes.Count(data, []byte("\n"))), fmt.Sprintf("not valid JSON: %.200s", parts[3])
		}
		return nil, Faults{fault}
	}
	return doc, doc.convert(&doc.source, doc.root, 0)
}

func (d *document) convert(source *hujson.Value, v *value, depth int) error {
	line, starts := slices.BinarySearch(d.lines, source.StartOffset)
	if starts {
		line++
	}
	v.kind, v.source, v.line, v.column = kinds[source.Value.Kind()], source, line, source.StartOffset-d.lines[line-1]+1
	if depth > maxNesting {
		return Faults{{Line: v.line, Column: v.column, Cause: fmt.Sprintf("lists and objects are nested more than %d deep", maxNesting)}}
	}

	switch content := source.Value.(type) {
	case hujson.Literal:
		v.text = content.String()
	case *hujson.Array:
		for i := range content.Elements {
			if err := d.convert(&content.Elements[i], v.add(strconv.Itoa(i), "", ""), depth+1); err != nil {
				return err
			}
		}
	case *hujson.Object:
		seen := map[string]*value{}
		for i := range content.Members {
			name, _ := content.Members[i].Name.Value.(hujson.Literal)
			member := v.add(name.String(), "", "")
			if err := d.convert(&content.Members[i].Value, member, depth+1); err != nil {
				return err
			}
			if first := seen[member.key]; first != nil {
				return Faults{Place{member}.Fault("is given twice, first on line %d", first.line)}
			}
			seen[member.key] = member
		}
	}
	if isMacro(v, depth) && (d.macro == nil || v.source.StartOffset < d.macro.source.StartOffset) {
		d.macro = v
	}
	return nil
}

// preprocessorText matches the calls, parameters and escapes of mcrouter's preprocessor.
var preprocessorText = regexp.MustCompile(`^\s*@|%.*%|\\`)

// isMacro reports whether mcrouter's preprocessor would act on v.
func isMacro(v *value, depth int) bool {
	builtIns := []string{"define", "foreach", "if", "import", "merge", "process", "range", "select", "set", "shuffle", "slice", "sort", "split", "transform"}
	return depth == 1 && (v.key == "macros" || v.key == "consts") ||
		preprocessorText.MatchString(v.key) ||
		v.kind == text && (preprocessorText.MatchString(v.text) || v.key == "type" && slices.Contains(builtIns, v.text))
}

// listServers rewrites a pool that names a Memcached as mcrouter needs it.
func listServers(named *value, servers []Server) {
	elements := &hujson.Array{}
	for _, server := range servers {
		elements.Elements = append(elements.Elements, hujson.Value{Value: hujson.String(server.String())})
	}
	if pool, ok := named.parent.source.Value.(*hujson.Object); ok {
		member := &pool.Members[slices.Index(named.parent.items, named)]
		member.Name.Value, member.Value.Value = hujson.String("servers"), elements
	}
}

// standard returns the document as plain JSON, whatever its spacing and comments.
func (d *document) standard() string {
	d.source.Minimize()
	return string(d.source.Pack()) + "\n"
}
