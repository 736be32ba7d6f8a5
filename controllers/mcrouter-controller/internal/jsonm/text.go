package jsonm

import "strings"

// A string is a call, as in "@name(first, second)", or a text in which each "%name%" stands for a variable. In both, a
// backslash takes the meaning from the character after it.

const blanks = " \t\r\n"

func (e *expander) expandString(value *Value, variables *scope) (*Value, error) {
	if e.outermostCall == nil && !strings.ContainsAny(value.Text, `@%\`) {
		return value, nil
	}

	text, isCall := strings.CutPrefix(value.Text, "@")
	if !isCall {
		return e.substitute(value.Position, value.Text, variables)
	}

	nameText, argumentsText, hasArguments := cutUnescaped(text, '(')
	name, err := e.substitute(value.Position, nameText, variables)
	if err != nil {
		return nil, err
	}
	called := e.macros[name.Text]
	if called == nil || name.Kind != String {
		return nil, e.locate(value.Position).errorf(`%.128q is not a macro; write \\@ for an at sign`, nameText)
	}
	if !hasArguments {
		return e.callInOrder(called, value.Position, nil, variables)
	}

	argumentsText, isClosed := strings.CutSuffix(argumentsText, ")")
	arguments, isBalanced := splitArguments(argumentsText)
	if !isClosed || !isBalanced {
		return nil, e.locate(value.Position).errorf("the brackets in %.200q do not match", value.Text)
	}
	return e.callInOrder(called, value.Position, arguments, variables)
}

// substitute replaces the variables in a text. A text that is only one variable stands for its value, of any kind.
func (e *expander) substitute(at *Position, text string, variables *scope) (*Value, error) {
	var result strings.Builder
	for {
		before, after, hasPercent := cutUnescaped(text, '%')
		result.WriteString(unescape(before))
		if !hasPercent {
			return e.locate(at).newString(result.String()), nil
		}

		name, rest, isClosed := cutUnescaped(after, '%')
		if !isClosed && variables == nil {
			// Where there are no parameters, this is not a slip but a text such as "100% full".
			return e.locate(at).newString(result.String() + "%" + unescape(after)), nil
		}
		if !isClosed {
			return nil, e.locate(at).errorf(`%.128q lacks its closing %%; write \\%% for a percent sign`, "%"+after)
		}

		value, err := e.lookUp(at, unescape(name), variables)
		if err != nil {
			return nil, err
		}
		if result.Len() == 0 && rest == "" {
			return value, nil
		}
		if value.Kind != String {
			return nil, e.locate(at).errorf(
				"%%%.128s%% is %s, and only a string can be part of a text; convert it with @str", name, value.Kind)
		}
		if result.Len()+len(value.Text) > maxExpandedBytes {
			return nil, e.tooLarge(at)
		}

		result.WriteString(value.Text)
		text = rest
	}
}

// cutUnescaped is strings.Cut for a separator that has no backslash before it.
func cutUnescaped(text string, separator byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			return text[:i], text[i+1:], true
		}
	}
	return text, "", false
}

func unescape(text string) string {
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		}
		if i < len(text) {
			plain.WriteByte(text[i])
		}
	}
	return plain.String()
}

// Escape returns the string that stands for a text once the macros have been expanded.
func Escape(text string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	text = strings.ReplaceAll(text, `%`, `\%`)
	if strings.HasPrefix(text, "@") {
		return `\` + text
	}
	return text
}

// splitArguments splits a text at the commas that are outside brackets. It reports false if a bracket that has a comma
// after it is not closed, because the arguments are then ambiguous.
func splitArguments(text string) ([]string, bool) {
	var arguments []string
	start := 0
	openBrackets := 0
	hasInnerComma := false

	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == '(':
			openBrackets++
		case text[i] == ')':
			openBrackets = max(0, openBrackets-1)
		case text[i] == ',' && openBrackets > 0:
			hasInnerComma = true
		case text[i] == ',':
			arguments = append(arguments, trimArgument(text[start:i]))
			start = i + 1
			hasInnerComma = false
		}
	}
	return append(arguments, trimArgument(text[start:])), openBrackets == 0 || !hasInnerComma
}

// trimArgument removes the blanks around an argument, except one that has a backslash before it.
func trimArgument(text string) string {
	text = strings.TrimLeft(text, blanks)
	trimmed := strings.TrimRight(text, blanks)

	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(text) {
		return text[:len(trimmed)+1]
	}
	return trimmed
}
