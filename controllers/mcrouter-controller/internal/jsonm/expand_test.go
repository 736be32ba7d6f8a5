package jsonm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
)

var importable = map[string]string{
	"hosts.json":  `["a:1", "%region%:1"] // Imported files can use constants.`,
	"macros.json": `{"imported": {"type": "macroDef", "result": "yes"}}`,
	"broken.json": "[\n1 2]",
	"loop.json":   `"@import(loop.json)"`,
}

// definitions are the macros of every configuration that expandValue makes. They take its first six lines.
const definitions = `["@import(file:/etc/mcrouter/macros.json)", {
	"twice": {"type": "macroDef", "params": ["x"], "result": ["%x%", "%x%"]},
	"server": {"type": "macroDef", "params": ["host", {"name": "port", "default": "11211"}], "result": "%host%:%port%"},
	"given": {"type": "macroDef", "params": [{"name": "x", "optional": true}], "result": "@defined(x)"},
	"endless": {"type": "macroDef", "result": "@endless"}, "peek": {"type": "macroDef", "result": "%item%"},
	"list": {"type": "constDef", "result": [3, 1, "%two%"]}, "two": {"type": "constDef", "result": 2}}]`

func expand(text string) (*jsonm.Value, error) {
	written, err := jsonm.Read("", text)
	if err != nil {
		return nil, err
	}
	return jsonm.Expand(written, jsonm.Environment{
		Constants: map[string]string{"region": "east"},
		Import: func(name string) (string, bool, error) {
			if name == "unreadable.json" {
				return "", false, errors.New("permission denied")
			}
			text, found := importable[name]
			return text, found, nil
		},
	})
}

// expandValue expands one value, which starts on line 7 of a configuration, and returns it as JSON.
func expandValue(text string) (string, error) {
	config, err := expand(`{"macros": ` + definitions + `, "value":` + "\n" + text + "}")
	if err != nil {
		return "", err
	}
	return encode(config.Items[0], func(text string) string { return text }), nil
}

// encode returns a value as JSON, with each text passed through a function.
func encode(value *jsonm.Value, change func(string) string) string {
	quote := func(text string) string {
		quoted, _ := json.Marshal(change(text))
		return string(quoted)
	}

	var items []string
	for i, item := range value.Items {
		if value.Kind == jsonm.Object {
			items = append(items, quote(value.Keys[i])+":"+encode(item, change))
		} else {
			items = append(items, encode(item, change))
		}
	}

	return map[jsonm.Kind]string{
		jsonm.Null:   "null",
		jsonm.Bool:   fmt.Sprint(value.Bool),
		jsonm.Int:    fmt.Sprint(value.Int),
		jsonm.Double: fmt.Sprint(value.Double),
		jsonm.String: quote(value.Text),
		jsonm.List:   "[" + strings.Join(items, ",") + "]",
		jsonm.Object: "{" + strings.Join(items, ",") + "}",
	}[value.Kind]
}

var _ = DescribeTable("A value is expanded",
	func(text, want string) {
		Expect(expandValue(text)).To(Equal(want))
	},
	Entry(nil, `{"a": [1, 2.5, true, null, "text"]}`, `{"a":[1,2.5,true,null,"text"]}`),
	Entry(nil, `["%region%-1", "%list%", "%hostid%"]`, `["east-1",[3,1,2],0]`),
	Entry(nil, `["100% full", "\\%region\\%", "\\@twice", "a@b"]`, `["100% full","%region%","@twice","a@b"]`),
	Entry(nil, `{"%region%": 1}`, `{"east":1}`),

	Entry(nil, `["@server(h)", "@server( h , 1 )", "@server(a\\,b\\ ,1)"]`, `["h:11211","h:1","a,b :1"]`),
	Entry(nil, `"@twice(@server(h,1))"`, `["h:1","h:1"]`),
	Entry(nil, `{"type": "twice", "x": {"n": "%two%"}}`, `[{"n":2},{"n":2}]`),
	Entry(nil, `["@given", "@given(1)", "@defined(two)"]`, `[false,true,true]`),
	Entry(nil, `{"vars": {"b": "%a%!", "a": "hi"}, "text": "%b%"}`, `{"text":"hi!"}`),

	Entry(nil, `["@imported", "@import(file:hosts.json)", "@import(absent,none)"]`, `["yes",["a:1","east:1"],"none"]`),

	Entry(nil, `["@int( 7)", "@str(%two%)", "@double(0.5)", "@bool(off)", "@isInt(7)"]`, `[7,"2",0.5,false,false]`),
	Entry(nil, `["@add(%two%,%two%)", "@div(@int(-7),%two%)", "@bitwiseRightShift(@int(-1),@int(63))"]`, `[4,-3,1]`),
	Entry(nil, `"@if(@less(%two%,@int(3)),yes,@fail(never))"`, `"yes"`),
	Entry(nil, `["@and(@bool(0),@fail(never))", "@or(@bool(0),@not(@bool(0)))"]`, `[false,true]`),
	Entry(nil, `{"type": "equals", "A": {"a": 1, "b": 2}, "B": {"b": 2.0, "a": 1}}`, `true`),
	Entry(nil, `["@isLocalIp(127.0.0.1)", "@isLocalIp(192.0.2.1)", "@isLocalIp(no)"]`, `[true,false,false]`),

	Entry(nil, `["@sort(%list%)", "@size(%list%)", "@contains(%list%,%two%)", "@empty()"]`, `[[1,2,3],3,true,true]`),
	Entry(nil, `["@select(%list%,@int(-1))", "@select(%list%,@int(3),none)"]`, `[2,"none"]`),
	Entry(nil, `["@slice(%list%,@int(1),@int(9))", "@slice(text,%two%,@int(1))"]`, `[[1,2],""]`),
	Entry(nil, `["@set(%list%,@int(0),x)", "%list%"]`, `[["x",1,2],[3,1,2]]`),
	Entry(nil, `["@split(a..b,.)", "@range(@int(1),%two%)"]`, `[["a","","b"],[1,2]]`),
	Entry(nil, `{"type": "merge", "params": [{"a": 1, "b": 1}, {"a": 2}]}`, `{"a":2,"b":1}`),
	Entry(nil, `{"vars": {"o": {"b": 1, "a": 2}}, "k": "@keys(%o%)", "v": "@values(%o%)"}`, `{"k":["b","a"],"v":[1,2]}`),

	Entry(nil, `{"type": "transform", "dictionary": "%list%", "itemTransform": "@mul(%item%,%key%)"}`, `[0,1,4]`),
	Entry(nil, `{"type": "transform", "dictionary": {"a": 1}, "keyName": "k", "keyTransform": ["%k%1", "%k%2"]}`,
		`{"a1":1,"a2":1}`),
	Entry(nil, `{"type": "process", "dictionary": "%list%", "initialValue": 10, "transform": "@add(%value%,%item%)"}`,
		`16`),
	Entry(nil, `{"type": "foreach", "from": "%list%", "where": "@less(%item%,@int(3))",
		"use": "@twice(%item%)", "top": 1}`,
		`[1,1]`),
	Entry(nil, `{"type": "foreach", "from": {"a": 1}, "where": false, "noMatchResult": "none"}`, `"none"`),

	// These are the results of std::shuffle and std::minstd_rand in GCC 12.
	Entry(nil, `"@shuffle(@range(@int(0),@int(9)),@int(42))"`, `[1,7,3,6,2,8,0,5,9,4]`),
	Entry(nil, `"@shuffle(@range(@int(0),@int(6)),@int(7))"`, `[2,6,3,1,0,4,5]`),
)

var _ = DescribeTable("A mistake is reported where it was written",
	func(text string, line int, want string) {
		_, err := expandValue(text)
		Expect(err).To(MatchError(ContainSubstring(want)))
		Expect(err).To(HaveField("Line", line))
	},
	Entry(nil, `"@twise(1)"`, 7, `"twise" is not a macro`),
	Entry(nil, "[1,\n\"%tow%\"]", 8, `"tow" is not a parameter`),
	Entry(nil, `"@twice"`, 7, `needs the argument "x"`),
	Entry(nil, `"@twice(1,2)"`, 7, "takes 1 arguments, and is given 2"),
	Entry(nil, `"@twice(1"`, 7, "do not match"),
	Entry(nil, `"@add(1,2)"`, 7, "argument A of macro add must be a whole number, not a string"),
	Entry(nil, `"@mod(%two%,@int(0))"`, 7, "cannot divide by 0"),
	Entry(nil, `"@int(1.5)"`, 7, "not a whole number"),
	Entry(nil, `"@server(%two%)"`, 3, "convert it with @str"),
	Entry(nil, `"@fail(no pools)"`, 7, `says "no pools"`),
	Entry(nil, `"@endless"`, 5, "nested more than 250 deep"),
	Entry(nil, `{"vars": {"a": "%b%", "b": "%a%"}}`, 7, "in terms of itself"),
	Entry(nil, `{"vars": {"a": "x"}, "b": "50%a"}`, 7, "lacks its closing %"),
	Entry(nil, `{"type": "merge", "params": [[], {}]}`, 7, "cannot merge a list with an object"),
	Entry(nil, `{"type": "transform", "dictionary": [1], "itemTransform": "@peek"}`, 5, `"item" is not a parameter`),
	Entry(nil, `"@import(../../etc/passwd)"`, 7, `no file "passwd" to import`),
	Entry(nil, `"@import(unreadable.json,fallback)"`, 7, "permission denied"),
	Entry(nil, `"@import(broken.json,fallback)"`, 2, "not valid JSON"),
	Entry(nil, `"@import(loop.json)"`, 1, "imports itself"),
	Entry(nil, `["@import(a/hosts.json)", "@import(b/hosts.json)"]`, 7, "would be the same file"),
)

var _ = It("A value that a macro made knows its place in the macro, and the call", func() {
	config, err := expand(`{"macros": ` + definitions + ",\n\n" + `"value": "@twice(@server(h))"}`)
	Expect(err).NotTo(HaveOccurred())

	server := config.Items[0].Items[0]
	Expect(server.Line).To(Equal(3))
	Expect(server.Call.Line).To(Equal(8))
})
