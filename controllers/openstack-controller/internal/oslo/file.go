// Package oslo writes and reads the INI files of oslo.config, the library with which OpenStack
// services read their configuration.
//
// Start at [File], with which the controller builds its own files. The functions in text.go look into
// and edit the text of a file that a user wrote.
package oslo

import (
	"maps"
	"slices"
	"strings"
)

// File maps the name of each section to its options.
type File map[string]Section

// Section maps the key of each option to its value. A value of several lines stands for an option
// that is given once for each line.
type Section map[string]string

// With returns a copy of s in which the options of override are added or replaced.
func (s Section) With(override Section) Section {
	merged := Section{}
	maps.Copy(merged, s)
	maps.Copy(merged, override)
	return merged
}

// With returns a copy of f in which the options of each override in turn are added or replaced.
func (f File) With(overrides ...File) File {
	merged := File{}
	merged.merge(f)
	for _, override := range overrides {
		merged.merge(override)
	}
	return merged
}

func (f File) merge(other File) {
	for name, section := range other {
		name = normalizeSectionName(name)
		f[name] = f[name].With(section)
	}
}

// normalizeSectionName gives a section one spelling, because oslo.config ignores the case of its name.
func normalizeSectionName(name string) string {
	name = strings.ToLower(name)
	if name == "default" {
		return "DEFAULT"
	}
	return name
}

// String returns the text of the file, sorted by section and key. oslo.config reads each value back
// unchanged, and no value can set another option.
func (f File) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		section := f[name]

		text.WriteString("[" + name + "]\n")
		for _, key := range slices.Sorted(maps.Keys(section)) {
			writeOption(&text, key, section[key])
		}
		text.WriteString("\n")
	}
	return text.String()
}

// writeOption writes "key = line" for each line of value.
func writeOption(text *strings.Builder, key, value string) {
	lines := strings.FieldsFunc(value, func(r rune) bool { return r == '\n' || r == '\r' })
	if len(lines) == 0 {
		lines = []string{""}
	}

	for _, line := range lines {
		if needsQuotes(line) {
			line = `"` + line + `"`
		}
		assignment := key + " = " + dollarEscaper.Replace(line)
		text.WriteString(strings.TrimSpace(assignment) + "\n")
	}
}

// needsQuotes reports whether oslo.config would strip something from value: the space around it, or
// a quote at each end. It takes a single quote character for both ends.
func needsQuotes(value string) bool {
	hasOuterSpace := value != strings.TrimSpace(value)
	looksQuoted := unquote(value) != value || value == `"` || value == `'`
	return hasOuterSpace || looksQuoted
}

// dollarEscaper keeps oslo.config from replacing $name with the value of another option. It reads both
// $$ and \$ as a dollar sign, so a dollar sign that follows a backslash has to use the second form.
var dollarEscaper = strings.NewReplacer(`\$`, `\\$`, `$`, `$$`)
