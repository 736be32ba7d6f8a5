package jsonm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

var (
	unixLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// hujsonErrorPattern takes apart an error of hujson, which gives its position only as text.
	hujsonErrorPattern = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)$`)
)

// reader turns the text of one file into values.
type reader struct {
	file string
	// lineOffsets holds the offset at which each line starts.
	lineOffsets []int
}

// Read parses JSON that can have comments and trailing commas. file is the File of its positions. The error is an
// Error.
func Read(file, text string) (*Value, error) {
	start := &Position{File: file, Line: 1, Column: 1}
	if len(text) > MaxBytes {
		return nil, start.errorf("the configuration has %d bytes, and the limit is %d", len(text), MaxBytes)
	}

	text = strings.TrimPrefix(text, byteOrderMark)
	text = unixLineEnds.Replace(text)
	text = strings.TrimRight(text, " \t\n")
	if text == "" {
		return nil, start.errorf("the configuration is empty")
	}

	r := &reader{file: file, lineOffsets: lineOffsets(text)}
	// hujson needs a line end after a comment on the last line.
	data := []byte(text + "\n")
	if err := r.checkFileSize(data); err != nil {
		return nil, err
	}
	source, err := hujson.Parse(data)
	if err != nil {
		return nil, r.syntaxError(err)
	}
	return r.convert(&source, 0)
}

func lineOffsets(text string) []int {
	offsets := []int{0}
	for offset := range len(text) {
		if text[offset] == '\n' {
			offsets = append(offsets, offset+1)
		}
	}
	return offsets
}

// syntaxError converts an error of hujson.Parse.
func (r *reader) syntaxError(err error) error {
	match := hujsonErrorPattern.FindStringSubmatch(err.Error())
	if match == nil {
		return r.position(0).errorf("%v", err)
	}

	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	// hujson reports an unexpected end on the line after the last one.
	at := Position{File: r.file, Line: min(line, len(r.lineOffsets)), Column: column}
	return at.errorf("not valid JSON: %.200s", match[3])
}

func (r *reader) position(offset int) *Position {
	line, startsLine := slices.BinarySearch(r.lineOffsets, offset)
	if startsLine {
		line++
	}
	return &Position{File: r.file, Line: line, Column: offset - r.lineOffsets[line-1] + 1}
}

func (r *reader) convert(source *hujson.Value, depth int) (*Value, error) {
	at := r.position(source.StartOffset)
	if depth > maxNesting {
		return nil, at.errorf("%s", tooDeepMessage())
	}

	switch value := source.Value.(type) {
	case *hujson.Array:
		return r.convertList(at, value, depth)
	case *hujson.Object:
		return r.convertObject(at, value, depth)
	default:
		literal, _ := value.(hujson.Literal)
		return convertLiteral(at, literal)
	}
}

func convertLiteral(at *Position, literal hujson.Literal) (*Value, error) {
	switch literal.Kind() {
	case '"':
		return at.newString(literal.String()), nil
	case 't', 'f':
		return at.newBool(literal.Bool()), nil
	case 'n':
		return &Value{Position: at, Kind: Null}, nil
	default:
		return parseNumber(at, literal.String())
	}
}

func parseNumber(at *Position, text string) (*Value, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return at.newInt(whole), nil
	}

	fraction, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil, at.errorf("the number %.32s is too large", text)
	}
	return &Value{Position: at, Kind: Double, Double: fraction}, nil
}

func (r *reader) convertList(at *Position, source *hujson.Array, depth int) (*Value, error) {
	items := make([]*Value, 0, len(source.Elements))
	for i := range source.Elements {
		item, err := r.convert(&source.Elements[i], depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return at.newList(items), nil
}

func (r *reader) convertObject(at *Position, source *hujson.Object, depth int) (*Value, error) {
	var object objectBuilder
	for i := range source.Members {
		name, _ := source.Members[i].Name.Value.(hujson.Literal)
		key := name.String()
		member, err := r.convert(&source.Members[i].Value, depth+1)
		if err != nil {
			return nil, err
		}

		if first, exists := object.indexes[key]; exists {
			return nil, member.errorf("%.128s: is given twice, first on line %d", key, object.items[first].Line)
		}
		object.set(key, member)
	}
	return object.build(at), nil
}
