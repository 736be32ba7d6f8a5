package route

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

var (
	kindsByToken = map[hujson.Kind]kind{
		'{': kindObject,
		'[': kindList,
		'"': kindString,
		'0': kindNumber,
		't': kindBool,
		'f': kindBool,
		'n': kindNull,
	}

	unixLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// hujsonErrorPattern takes apart an error of hujson, which gives its position only as text.
	hujsonErrorPattern = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)$`)

	// macroSyntaxPattern matches the calls, parameters and escapes of mcrouter's preprocessor.
	macroSyntaxPattern = regexp.MustCompile(`^\s*@|%.*%|\\`)
	// builtInMacros are the values of "type" that the preprocessor expands.
	builtInMacros = []string{
		"define", "foreach", "if", "import", "merge", "process", "range",
		"select", "set", "shuffle", "slice", "sort", "split", "transform",
	}
)

// document is spec.config as it was written.
type document struct {
	root   *node
	source hujson.Value
	// lineOffsets holds the offset at which each line starts.
	lineOffsets []int
	// firstMacro is the first use of mcrouter's preprocessor, or nil.
	firstMacro *node
}

// readDocument reads JSON that can have comments and trailing commas. Its error is an ErrorList.
func readDocument(text string) (*document, error) {
	if len(text) > MaxBytes {
		message := fmt.Sprintf("the configuration has %d bytes, and the limit is %d", len(text), MaxBytes)
		return nil, ErrorList{{Line: 1, Column: 1, Message: message}}
	}

	text = strings.TrimPrefix(text, byteOrderMark)
	text = unixLineEnds.Replace(text)
	text = strings.TrimRight(text, " \t\n")
	if text == "" {
		return nil, ErrorList{{Line: 1, Column: 1, Message: "the configuration is empty"}}
	}

	// hujson needs a line end after a comment on the last line.
	data := []byte(text + "\n")
	if err := checkJSONSize(data); err != nil {
		return nil, err
	}
	source, err := hujson.Parse(data)
	if err != nil {
		return nil, ErrorList{syntaxError(err, data)}
	}

	doc := &document{root: &node{}, source: source, lineOffsets: lineOffsets(data)}
	if err := doc.fillNode(doc.root, &doc.source, 0); err != nil {
		return nil, err
	}
	return doc, nil
}

func lineOffsets(data []byte) []int {
	offsets := []int{0}
	for offset, character := range data {
		if character == '\n' {
			offsets = append(offsets, offset+1)
		}
	}
	return offsets
}

// syntaxError converts an error of hujson.Parse.
func syntaxError(err error, data []byte) Error {
	match := hujsonErrorPattern.FindStringSubmatch(err.Error())
	if match == nil {
		return Error{Line: 1, Column: 1, Message: err.Error()}
	}

	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	// hujson reports an unexpected end on the line after the last one.
	lastLine := bytes.Count(data, []byte("\n"))
	return Error{
		Line:    min(line, lastLine),
		Column:  column,
		Message: fmt.Sprintf("not valid JSON: %.200s", match[3]),
	}
}

// position returns the line and column of an offset, counting from 1.
func (d *document) position(offset int) (line, column int) {
	line, startsLine := slices.BinarySearch(d.lineOffsets, offset)
	if startsLine {
		line++
	}
	return line, offset - d.lineOffsets[line-1] + 1
}

// fillNode copies source, with everything in it, into n.
func (d *document) fillNode(n *node, source *hujson.Value, depth int) error {
	n.kind = kindsByToken[source.Value.Kind()]
	n.source = source
	n.line, n.column = d.position(source.StartOffset)
	if depth > maxNesting {
		return ErrorList{{Line: n.line, Column: n.column, Message: tooDeepMessage()}}
	}

	var err error
	switch value := source.Value.(type) {
	case hujson.Literal:
		n.text = value.String()
	case *hujson.Array:
		err = d.fillList(n, value, depth)
	case *hujson.Object:
		err = d.fillObject(n, value, depth)
	}
	if err != nil {
		return err
	}

	isFirst := d.firstMacro == nil || source.StartOffset < d.firstMacro.source.StartOffset
	if isFirst && isMacro(n, depth) {
		d.firstMacro = n
	}
	return nil
}

func (d *document) fillList(list *node, source *hujson.Array, depth int) error {
	for i := range source.Elements {
		element := list.add(strconv.Itoa(i), "", "")
		if err := d.fillNode(element, &source.Elements[i], depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) fillObject(object *node, source *hujson.Object, depth int) error {
	seen := map[string]*node{}
	for i := range source.Members {
		name, _ := source.Members[i].Name.Value.(hujson.Literal)
		member := object.add(name.String(), "", "")
		if err := d.fillNode(member, &source.Members[i].Value, depth+1); err != nil {
			return err
		}

		if first := seen[member.key]; first != nil {
			return ErrorList{member.location().Errorf("is given twice, first on line %d", first.line)}
		}
		seen[member.key] = member
	}
	return nil
}

// isMacro reports whether mcrouter's preprocessor would act on n.
func isMacro(n *node, depth int) bool {
	if depth == 1 && (n.key == "macros" || n.key == "consts") {
		return true
	}
	if macroSyntaxPattern.MatchString(n.key) {
		return true
	}
	if n.kind != kindString {
		return false
	}
	if n.key == "type" && slices.Contains(builtInMacros, n.text) {
		return true
	}
	return macroSyntaxPattern.MatchString(n.text)
}

// replaceWithServers replaces the member "memcached" of a pool, which mcrouter does not know, with "servers".
// It changes only the source, from which plainJSON is made.
func replaceWithServers(memcached *node, servers []Server) {
	pool, isObject := memcached.parent.source.Value.(*hujson.Object)
	if !isObject {
		return
	}

	list := &hujson.Array{}
	for _, server := range servers {
		list.Elements = append(list.Elements, hujson.Value{Value: hujson.String(server.String())})
	}

	member := &pool.Members[slices.Index(memcached.parent.items, memcached)]
	member.Name.Value = hujson.String("servers")
	member.Value.Value = list
}

// plainJSON returns the document without its spacing, comments and trailing commas.
func (d *document) plainJSON() string {
	d.source.Minimize()
	return string(d.source.Pack()) + "\n"
}
