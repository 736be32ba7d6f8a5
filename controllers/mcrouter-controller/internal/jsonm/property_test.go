package jsonm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/jsonm"
)

func unchanged(text string) string { return text }

// generator makes random parts of a configuration.
type generator struct {
	*rand.Rand
}

func newGenerator() generator {
	return generator{rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))}
}

func (g generator) pick(choices ...string) string {
	return choices[g.IntN(len(choices))]
}

// text is made of the characters that have a meaning.
func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(8) {
		text.WriteString(g.pick("@", "%", `\`, "(", ")", ",", " ", "two", "twice", "é"))
	}
	return text.String()
}

// call is a string of nested calls, most of which have arguments of the wrong kind or number.
func (g generator) call(depth int) string {
	if depth == 0 || g.IntN(4) == 0 {
		return g.pick("%list%", "%two%", "%region%", "@int(-1)", "@int(9223372036854775807)", "@bool(1)", "%o%", "a", "")
	}

	arguments := []string{g.call(depth - 1)}
	for g.IntN(2) == 0 {
		arguments = append(arguments, g.call(depth-1))
	}
	name := g.pick("twice", "merge", "slice", "select", "set", "sort", "split", "range", "shuffle", "keys", "values",
		"contains", "size", "if", "less", "equals", "div", "bitwiseLeftShift", "hash", "weightedHash", "str", "int")
	return "@" + name + "(" + strings.Join(arguments, ",") + ")"
}

// checkAnyText expands any text, and reports whether that worked. An error must have a line in the text or in an
// imported file. A result must stand for itself once it is escaped, because mcrouter expands it again.
func checkAnyText(g Gomega, text string) bool {
	result, err := expand(text)
	if err != nil {
		located, isLocated := errors.AsType[jsonm.Error](err)
		g.Expect(isLocated).To(BeTrue(), text)
		if located.File == "" {
			lines := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
			g.Expect(located.Line).To(And(BeNumerically(">=", 1), BeNumerically("<=", lines)), text)
		}
		return false
	}

	// No escape takes the meaning from these keys.
	escaped := encode(result, jsonm.Escape)
	hasSpecialKey := strings.Contains(escaped, `"type":`) || strings.Contains(escaped, `"vars":`) ||
		strings.Contains(escaped, `"macros":`)
	if !hasSpecialKey && len(escaped) < jsonm.MaxBytes/8 && !strings.Contains(escaped, `\ufffd`) {
		again, err := expand(escaped)
		g.Expect(err).NotTo(HaveOccurred(), text)
		g.Expect(encode(again, unchanged)).To(MatchJSON(encode(result, unchanged)), text)
	}
	return true
}

func withCall(call string) string {
	return fmt.Sprintf(`{"macros": %s, "vars": {"o": {"a": 1, "b": 0.5}}, "value": %q}`, definitions, call)
}

func FuzzExpand(f *testing.F) {
	f.Add(withCall("@select(@sort(%list%),@int(-1),\\%)"))
	f.Add(`{"v": {"type": "foreach", "from": {"a": 1}, "use": {"%key%": "@range(%item%,@int(3))"}, "top": 2}}`)
	f.Add(`{"v": {"type": "process", "dictionary": [1], "initialValue": [], "transform": ["%value%", "%item%"]}}`)
	f.Add(`{"v": {"type": "transform", "dictionary": "@import(hosts.json)", "itemTransform": "@split(%item%,:)"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		checkAnyText(NewWithT(t), text)
	})
}

var _ = Describe("The expansion", func() {
	It("gives back any text that has been escaped, also as an argument and as a key", func() {
		g := newGenerator()
		for range 3000 {
			text := g.text()
			value := fmt.Sprintf(`{"type": "twice", "x": {%q: %[1]q}}`, jsonm.Escape(text))
			Expect(expandValue(value)).To(MatchJSON(fmt.Sprintf(`[{%q: %[1]q}, {%[1]q: %[1]q}]`, text)))
		}
	})

	It("gives any nest of calls a result that stands for itself, or an error with a line", func() {
		g := newGenerator()
		expanded := 0
		for range 10000 {
			if checkAnyText(Default, withCall(g.call(3)+g.pick("", "", "", g.text()))) {
				expanded++
			}
		}
		Expect(expanded).To(BeNumerically(">", 2000))
	})

	It("shuffles a list into another order of the same items", func() {
		g := newGenerator()
		for range 200 {
			list := fmt.Sprintf("@range(@int(0),@int(%d))", g.IntN(50))
			shuffled := fmt.Sprintf("@shuffle(%s,@int(%d))", list, g.Int64())
			Expect(expandValue(`"@equals(@sort(` + shuffled + `),` + list + `)"`)).To(Equal("true"))
		}
	})

	It("gives each key of weightedHash its share", func() {
		picks, err := expandValue(`{"type": "transform", "dictionary": "@range(@int(1),@int(4000))",
			"itemTransform": {"type": "weightedHash", "dictionary": {"a": 3, "b": 1, "c": 0}, "key": "@str(%item%)"}}`)
		Expect(err).NotTo(HaveOccurred())
		Expect(strings.Count(picks, "a")).To(BeNumerically("~", 3000, 100))
		Expect(picks).NotTo(ContainSubstring("c"))
	})
})

// repeated returns a loop that evaluates body for each of many numbers, and keeps none of the results.
func repeated(body string) string {
	return `{"type": "process", "dictionary": "@range(@int(1),@int(50000))", "initialValue": 0, "transform": ` + body + `}`
}

// doubling returns a loop that replaces a value with twice as much, 60 times.
func doubling(first, twice string) string {
	return fmt.Sprintf(`{"type": "process", "dictionary": "@range(@int(1),@int(60))",
		"initialValue": %s, "transform": %s}`,
		first, twice)
}

// withLarge returns a value that can use a large list, object and text as %big%, %wide% and %long%.
func withLarge(value string) string {
	return `{"vars": {"big": "@range(@int(1),@int(30000))", "long": "` + strings.Repeat("x", 200_000) + `",
		"wide": {"type": "foreach", "from": "@range(@int(1),@int(9000))", "use": {"@str(%item%)": 1}}}, "v": ` + value + `}`
}

// The time of each is in BenchmarkBombs.
var bombs = map[string]string{
	"a list that doubles":    doubling(`0`, `"@twice(%value%)"`),
	"a text that doubles":    doubling(`"x"`, `"%value%%value%"`),
	"a merge that doubles":   doubling(`[0]`, `"@merge(@twice(%value%))"`),
	"a list that deepens":    repeated(`["%value%"]`),
	"a huge range":           `"@range(@int(-9223372036854775808),@int(9223372036854775807))"`,
	"loops inside loops":     repeated(repeated(`0`)),
	"many copies of a list":  withLarge(repeated(`"@size(@set(%big%,@int(0),x))"`)),
	"many copies of a text":  withLarge(repeated(`"@size(%long%x)"`)),
	"many merged objects":    withLarge(repeated(`"@size(@merge(@twice(%wide%)))"`)),
	"many sorts":             withLarge(repeated(`"@size(@sort(%big%))"`)),
	"many searches":          withLarge(repeated(`"@contains(%big%,@int(0))"`)),
	"many compared objects":  withLarge(repeated(`"@equals(%wide%,%wide%)"`)),
	"many weighted hashes":   withLarge(repeated(`"@weightedHash(%wide%,%item%)"`)),
	"many splits":            withLarge(repeated(`"@size(@split(%long%,x))"`)),
	"many deep calls":        repeated(`"` + strings.Repeat("@define(", 200) + strings.Repeat(")", 200) + `"`),
	"many keys for a member": withLarge(`{"type": "transform", "dictionary": "%wide%", "keyTransform": "@keys(%wide%)"}`),
}

var _ = Describe("An expansion bomb", func() {
	for name, text := range bombs {
		It("is refused before 256 MiB have been allocated: "+name, func() {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := expandValue(text)
			runtime.ReadMemStats(&after)

			Expect(err).To(MatchError(MatchRegexp("which is the limit|nested more than")))
			Expect((after.TotalAlloc - before.TotalAlloc) >> 20).To(BeNumerically("<", 256))
		})
	}
})

// BenchmarkBombs fails if a bomb takes a second to refuse.
func BenchmarkBombs(b *testing.B) {
	for name, text := range bombs {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := expandValue(text); err == nil {
					b.Fatal("the bomb was expanded")
				}
			}
			if seconds := b.Elapsed().Seconds() / float64(b.N); seconds > 1 {
				b.Fatalf("refusing it took %.2f s, and the target is 1 s", seconds)
			}
		})
	}
}
