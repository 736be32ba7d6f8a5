package plan

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// secretOption matches the options of an oslo.config file that hold a password or a key.
	secretOption = regexp.MustCompile(`(?mi)^\w*(?:password|secret|key|kek) *[=:](.*)$`)
	// logPrefix matches the time and process ID that start a line of oslo.log, MariaDB or rclone. They
	// differ at each attempt, and a message that keeps changing would keep status from settling.
	logPrefix = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d +[\d:.]+ \d+ |\d{4}/\d\d/\d\d [\d:]+ `)
	// urlLogin matches the user and password in a URL.
	urlLogin = regexp.MustCompile(`://\S*@`)
	// quotedConfigLine matches oslo.config's complaint about a line that it cannot parse, which quotes the line.
	quotedConfigLine = regexp.MustCompile(`(at \S+:\d+, .*?): ['"].*`)
)

// SecretValues returns the values that must not appear in a message about the service, including the
// passwords in the user's own files.
func (s *Service) SecretValues() []string {
	c := s.Context

	values := slices.Clone(c.DatabaseURLs)
	for _, db := range s.Databases {
		values = append(values, db.Login.Account.Password)
	}
	values = append(values, s.BrokerPasswords...)
	for _, key := range s.Keys {
		values = append(values, c.Keys[key.Secret])
	}
	values = append(values, c.AdminPassword, c.Password, c.PreviousPassword, c.TransportURL)

	for _, match := range secretOption.FindAllStringSubmatch(s.ConfigText(c), -1) {
		values = append(values, strings.TrimSpace(match[1]))
	}
	return values
}

// lastLines returns the end of a program's output on one line, without secrets.
func lastLines(output string, secrets []string) string {
	const (
		maxLines = 5
		maxBytes = 700
	)

	for _, secret := range secrets {
		if secret != "" {
			output = strings.ReplaceAll(output, secret, "***")
		}
	}
	output = logPrefix.ReplaceAllString(output, "")
	output = urlLogin.ReplaceAllString(output, "://***@")
	output = quotedConfigLine.ReplaceAllString(output, "$1")

	var lines []string
	for line := range strings.Lines(output) {
		trimmed := strings.TrimSpace(line)
		if trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	if len(lines) > maxLines {
		lines = lines[len(lines)-maxLines:]
	}

	text := strings.Join(lines, " | ")
	if len(text) > maxBytes {
		text = text[len(text)-maxBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
