package engine

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

//go:embed lua/*.lua
var luaSources embed.FS

// luaCode is the files of lua/, joined in the order of their names.
var luaCode = luaPadding.ReplaceAllString(joinLuaSources(), "")

var proxyScriptHash = shortHash(luaCode)

// proxyScript is what a router gets. It is one file, so that a reload never sees parts of two releases.
var proxyScript = "local SCRIPT_HASH <const> = " + string(luaString(proxyScriptHash)) + " " + luaCode

// luaPadding matches indentation and lines of comment. They would be a third of every router's ConfigMap. No string in
// the sources spans lines.
var luaPadding = regexp.MustCompile(`(?m)^[ \t]*(--.*)?`)

func joinLuaSources() string {
	// Neither call can fail on embedded files.
	names, _ := fs.Glob(luaSources, "lua/*.lua")
	var parts []string
	for _, name := range names {
		part, _ := luaSources.ReadFile(name)
		parts = append(parts, string(part))
	}
	return strings.Join(parts, "\n")
}

// luaValue is the source text of a Lua literal. A user's text must enter one only through luaString.
type luaValue string

const luaTrue luaValue = "true"

// luaTable is a Lua table with string keys.
type luaTable map[string]luaValue

// encode returns the table as a literal, with its keys sorted.
func (t luaTable) encode() luaValue {
	var items []luaValue
	for _, key := range slices.Sorted(maps.Keys(t)) {
		items = append(items, luaField(luaString(key), t[key]))
	}
	return luaList(items)
}

// luaField returns an item for luaList that has an explicit key.
func luaField(key, value luaValue) luaValue {
	return "[" + key + "]=" + value
}

func luaList(items []luaValue) luaValue {
	var list strings.Builder
	list.WriteByte('{')
	for i, item := range items {
		if i > 0 {
			list.WriteByte(',')
		}
		// Starting a line for each table keeps the file readable.
		if strings.HasSuffix(string(item), "}") {
			list.WriteByte('\n')
		}
		list.WriteString(string(item))
	}
	list.WriteByte('}')
	return luaValue(list.String())
}

func luaNumber(number float64) luaValue {
	return luaValue(strconv.FormatFloat(number, 'g', -1, 64))
}

// luaSet returns a table in which each text is a key whose value is true.
func luaSet[T ~string](texts []T) luaValue {
	set := luaTable{}
	for _, text := range texts {
		set[string(text)] = luaTrue
	}
	return set.encode()
}

// setIf gives a key the value true if a condition holds. To Lua, a missing key is as good as false.
func (t luaTable) setIf(key string, condition bool) {
	if condition {
		t[key] = luaTrue
	}
}

func luaInteger[T int | int64 | uint32](number T) luaValue {
	return luaValue(strconv.FormatInt(int64(number), 10))
}

// luaString quotes any bytes as a Lua string.
func luaString(text string) luaValue {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, character := range []byte(text) {
		needsEscape := character < ' ' || character > '~' || character == '"' || character == '\\'
		if needsEscape {
			fmt.Fprintf(&quoted, `\%03d`, character)
		} else {
			quoted.WriteByte(character)
		}
	}
	quoted.WriteByte('"')
	return luaValue(quoted.String())
}
