package convert

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	settingLine = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9._-]*)[ \t]+(.+)$`)
	// firstWord matches a word in double quotes, in single quotes or in none, and the space after it.
	firstWord = regexp.MustCompile(`^(?:"((?:\\.|[^"\\])*)"|'((?:\\'|[^'])*)'|([^\s"']+))(?:\s+|$)`)
	escape    = regexp.MustCompile(`\\(x[0-9A-Fa-f]{2}|.)`)
)

// splitSetting reads a line as Redis reads one of redis.conf. Its errors quote nothing of the line.
func splitSetting(line string) (name, value string, err error) {
	match := settingLine.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return "", "", errors.New("it is not one line with a name, a space and a value; correct it")
	}
	name, rest := strings.ToLower(match[1]), match[2]

	var words []string
	for rest != "" {
		word := firstWord.FindStringSubmatch(rest)
		if word == nil {
			return "", "", errors.New("its quotes do not enclose whole words; correct them")
		}
		// Two of the three are empty.
		doubleQuoted, singleQuoted, bare := word[1], word[2], word[3]
		words = append(words, escape.ReplaceAllStringFunc(doubleQuoted, unescape)+
			strings.ReplaceAll(singleQuoted, `\'`, "'")+bare)
		rest = rest[len(word[0]):]
	}

	value = strings.Join(words, " ")
	if !utf8.ValidString(value) {
		return "", "", errors.New("its value is not text, which a manifest cannot hold; choose another")
	}
	return name, value, nil
}

// unescape returns what a match of escape stands for.
func unescape(sequence string) string {
	if strings.ContainsAny(sequence[1:2], "abnrtx") {
		if text, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
			return text
		}
	}
	return sequence[1:]
}
