package convert

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	kubeyaml "sigs.k8s.io/yaml"
)

const (
	maxFileMiB   = 8
	maxFileBytes = maxFileMiB << 20
)

// syntaxError matches the YAML errors that quote no value. The others may quote a password. An error in the
// first line comes without its number.
var syntaxError = regexp.MustCompile(`(?m)^(?:yaml:| ) ((?:line \d+:|found|did not find|mapping values) .*)`)

// readFile returns the text of a file, or of stdin for the name "".
func readFile(name string, stdin io.Reader) ([]byte, error) {
	reader := stdin
	if name != "" {
		file, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
		}
		defer file.Close()
		reader = file
	}

	// Some editors and shells save text as UTF-16, with a byte order mark.
	decoded := transform.NewReader(reader, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("is larger than %d MiB; split it", maxFileMiB)
	}
	return text, nil
}

// splitDocuments returns each document in text as JSON. It refuses duplicate keys, of which one would be lost.
func splitDocuments(text []byte) ([]json.RawMessage, error) {
	documents, isJSON := splitJSON(text)
	if !isJSON {
		return splitYAML(text)
	}

	for _, document := range documents {
		duplicates, err := strictjson.UnmarshalStrict(document, new(any), strictjson.DisallowDuplicateFields)
		if err != nil {
			return nil, errors.New("has a number that is too large")
		}
		if len(duplicates) > 0 {
			return nil, fmt.Errorf("has a %w; remove one of the two", duplicates[0])
		}
	}
	return documents, nil
}

func splitJSON(text []byte) (documents []json.RawMessage, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var document json.RawMessage
		if err := decoder.Decode(&document); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		documents = append(documents, document)
	}
}

// splitYAML reads values as kubectl does, to which "yes" is true and a date is a string.
func splitYAML(text []byte) ([]json.RawMessage, error) {
	if err := checkYAML(text); err != nil {
		return nil, err
	}

	// YAML also ends a line at a lone carriage return. The reader does not, and would miss a ---.
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))

	var documents []json.RawMessage
	reader := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(lines)))
	for {
		source, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, errors.New("has text after a ---; move it to the next line")
		}

		document, err := kubeyaml.YAMLToJSON(source)
		if err != nil {
			return nil, describeYAMLError(err)
		}
		documents = append(documents, document)
	}
}

// checkYAML finds faults by their line in the whole file. The strict mode of kubectl's library counts lines
// by document, and takes a key that overrides a merged one (<<) for a duplicate.
func checkYAML(text []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		err := decoder.Decode(new(any))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return describeYAMLError(err)
		}
	}
}

func describeYAMLError(err error) error {
	if match := syntaxError.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Errorf("is not valid YAML or JSON: %s", match[1])
	}
	return errors.New("is not valid YAML or JSON; check that it is UTF-8 text, with no {{ template }} left in it, " +
		"and with quotes around values that start with ! or *")
}
