package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// allWords in wordsPerLine puts all words of a value on one line.
const allWords = 0

// wordsPerLine lists the settings whose value is several words, and says how many go on each line.
var wordsPerLine = map[string]int{
	"save":                              2,
	"client-output-buffer-limit":        4,
	"oom-score-adj-values":              allWords,
	"latency-tracking-info-percentiles": allWords,
	"shutdown-on-sigint":                allWords,
	"shutdown-on-sigterm":               allWords,
	loadModule:                          allWords,
}

// configLines returns the lines of a configuration file for config and for the image's modules.
func configLines(config map[string]string) string {
	var text strings.Builder
	for _, module := range bundledModules(config[loadModule]) {
		text.WriteString(configLine(loadModule, module))
	}

	for _, name := range slices.Sorted(maps.Keys(config)) {
		for _, words := range splitValue(name, config[name]) {
			text.WriteString(configLine(name, words...))
		}
	}
	return text.String()
}

// splitValue returns the words of each line that a setting takes.
func splitValue(name, value string) [][]string {
	perLine, hasWords := wordsPerLine[name]
	words := strings.Fields(value)

	switch {
	case !hasWords || len(words) == 0:
		return [][]string{{value}}
	case perLine == allWords:
		return [][]string{words}
	default:
		return slices.Collect(slices.Chunk(words, perLine))
	}
}

// configLine quotes each word, so that any text stays one argument.
func configLine(directive string, words ...string) string {
	var text strings.Builder
	text.WriteString(directive)

	for _, word := range words {
		text.WriteString(` "`)
		for _, char := range []byte(word) {
			if char < ' ' || char > '~' || char == '"' || char == '\\' {
				fmt.Fprintf(&text, `\x%02x`, char)
			} else {
				text.WriteByte(char)
			}
		}
		text.WriteByte('"')
	}

	text.WriteByte('\n')
	return text.String()
}
