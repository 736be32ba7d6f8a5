package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// The forms of the ACL rules that the spec may give: https://redis.io/docs/latest/commands/acl-setuser/
// The others turn a user on or off, or set its passwords.
var (
	patternRule = regexp.MustCompile(`(?i)^(~|&|%(R|W|RW|WR)~).+$`)
	commandRule = regexp.MustCompile(`(?i)^[+-]@?[a-z_][a-z0-9._-]*(\|[a-z0-9._-]+)?$`)
	wordRules   = []string{"allchannels", "allcommands", "allkeys", "nocommands", "resetchannels", "resetkeys"}
)

// adminCommands are the best known of those that the agent takes away from every user. A rule that grants one by
// name is refused, because it would have no effect.
var adminCommands = []string{
	"@admin", "acl", "bgrewriteaof", "bgsave", "client|kill", "client|list", "client|pause", "client|unblock",
	"client|unpause", "config", "debug", "failover", "latency", "module", "monitor", "psync", "replconf", "replicaof",
	"save", "shutdown", "slaveof", "slowlog", "sync",
}

// ParseRules splits a user's ACL rules into words, and checks their form. Only a server knows which commands exist.
func ParseRules(text string) ([]string, error) {
	// Other kinds of space, which come with pasted text, would become part of a key's pattern.
	rules := strings.FieldsFunc(text, func(char rune) bool { return strings.ContainsRune(" \t\r\n", char) })
	if len(rules) == 0 {
		return nil, errors.New("there is no rule; for a user with no rights, write nocommands")
	}

	for i, rule := range rules {
		if err := checkRule(rule); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	return rules, nil
}

func checkRule(rule string) error {
	lowered := strings.ToLower(rule)
	isInvisible := func(char rune) bool { return !unicode.IsPrint(char) }

	switch {
	case strings.ContainsAny(rule[:1], "><#!"):
		// The rule is left out, because it holds a password.
		return errors.New("a password cannot be given as a rule; use passwordSecretRef")
	case strings.ContainsFunc(rule, isInvisible):
		return fmt.Errorf("%+q has an invisible character; remove it", rule)
	case strings.HasPrefix(rule, "("):
		return fmt.Errorf("%q begins a selector, which is not supported; add a second user instead", rule)
	case grantsAdminCommand(lowered):
		return fmt.Errorf("%q is administrative, and could break replication or reveal its password; remove it", rule)
	case patternRule.MatchString(rule) || commandRule.MatchString(rule) || slices.Contains(wordRules, lowered):
		return nil
	default:
		return fmt.Errorf("%q is not a rule for keys (~), channels (&) or commands (+ or -)", rule)
	}
}

func grantsAdminCommand(rule string) bool {
	command, grants := strings.CutPrefix(rule, "+")
	if !grants || command == "acl|whoami" {
		return false
	}

	parent, _, _ := strings.Cut(command, "|")
	return slices.Contains(adminCommands, command) || slices.Contains(adminCommands, parent)
}
