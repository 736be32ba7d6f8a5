// Package oslo writes and reads the INI files of oslo.config.
package oslo

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// File holds sections by name.
type File map[string]Section

// Section holds values by key. A value of several lines stands for an option that is given several times.
type Section map[string]string

// With returns s overridden by other, key by key.
func (s Section) With(other Section) Section {
	merged := maps.Clone(s)
	maps.Copy(merged, other)
	return merged
}

// With returns f overridden by others, key by key.
func (f File) With(others ...File) File {
	merged := File{}
	for _, file := range append([]File{f}, others...) {
		for name, section := range file {
			// oslo ignores the case of a section's name.
			if name = strings.ToLower(name); name == "default" {
				name = "DEFAULT"
			}
			if merged[name] == nil {
				merged[name] = Section{}
			}
			maps.Copy(merged[name], section)
		}
	}
	return merged
}

// literal turns off the substitution of $name. oslo reads \$ as $$, so a dollar
// that follows a backslash has to be written in that form.
var literal = strings.NewReplacer(`\$`, `\\$`, `$`, `$$`)

// String returns the file, from which oslo reads each value as it is.
func (f File) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "[%s]\n", name)
		for _, key := range slices.Sorted(maps.Keys(f[name])) {
			lines := strings.FieldsFunc(f[name][key], func(r rune) bool { return r == '\n' || r == '\r' })
			if len(lines) == 0 {
				lines = []string{""}
			}
			for _, line := range lines {
				// oslo would strip the spaces, or one pair of quotes.
				if line != strings.TrimSpace(line) || unquote(line) != line || line == `"` || line == `'` {
					line = `"` + line + `"`
				}
				fmt.Fprintf(&text, "%s\n", strings.TrimSpace(key+" = "+literal.Replace(line)))
			}
		}
		text.WriteString("\n")
	}
	return text.String()
}

// Lookup returns the last value that text gives an option, without substituting anything.
func Lookup(text, section, key string) (value string, found bool) {
	within := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			within = strings.EqualFold(line, "["+section+"]")
		} else if at := strings.IndexAny(line, "=:"); within && at > 0 && strings.TrimSpace(line[:at]) == key {
			value, found = unquote(strings.TrimSpace(line[at+1:])), true
		}
	}
	return value, found
}

// Without returns text less the named sections.
func Without(text string, sections ...string) string {
	var kept strings.Builder
	within := false
	for line := range strings.Lines(text) {
		if header := strings.TrimSpace(line); strings.HasPrefix(header, "[") {
			within = slices.ContainsFunc(sections, func(section string) bool { return strings.EqualFold(header, "["+section+"]") })
		}
		if !within {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// WithoutOption returns text less the lines that set an option, in any section.
func WithoutOption(text, key string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		at := strings.IndexAny(line, "=:")
		if at < 0 || strings.TrimSpace(line[:at]) != key {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func unquote(value string) string {
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.ContainsAny(value[:1], `"'`) {
		return value[1:last]
	}
	return value
}
