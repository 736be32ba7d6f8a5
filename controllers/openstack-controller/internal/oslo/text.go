package oslo

import (
	"slices"
	"strings"
)

// Lookup returns the last value that text gives to an option. It does not substitute $name.
func Lookup(text, section, key string) (value string, found bool) {
	inSection := false
	for line := range strings.Lines(text) {
		if isHeader(line) {
			inSection = isHeaderOf(line, section)
			continue
		}

		lineKey, lineValue, isOption := splitOption(line)
		if inSection && isOption && lineKey == key {
			value = unquote(lineValue)
			found = true
		}
	}
	return value, found
}

// WithoutSections returns text without the named sections.
func WithoutSections(text string, sections ...string) string {
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(text) {
		if isHeader(line) {
			dropping = slices.ContainsFunc(sections, func(section string) bool { return isHeaderOf(line, section) })
		}
		if !dropping {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// WithoutOption returns text without the lines that set key, in any section.
func WithoutOption(text, key string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		lineKey, _, isOption := splitOption(line)
		if !isOption || lineKey != key {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func isHeader(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), "[")
}

func isHeaderOf(line, section string) bool {
	return strings.EqualFold(strings.TrimSpace(line), "["+section+"]")
}

// splitOption splits "key = value" or "key: value". The key of a line that is commented out starts
// with the # or ;, and so matches no option.
func splitOption(line string) (key, value string, isOption bool) {
	separator := strings.IndexAny(line, "=:")
	if separator < 0 {
		return "", "", false
	}

	key = strings.TrimSpace(line[:separator])
	value = strings.TrimSpace(line[separator+1:])
	return key, value, key != ""
}

// unquote removes one pair of single or double quotes from around value.
func unquote(value string) string {
	if len(value) < 2 {
		return value
	}

	first := value[0]
	last := value[len(value)-1]
	if first == last && (first == '"' || first == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}
