package cli_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/cli"
)

// repeated joins count items by commas. Each has its position in place of #.
func repeated(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

func overLargePool(fields string) string {
	return `{"pools": {"a": {"servers": [` + repeated(1024, `"h#:1"`) + `]}}, ` + fields + `}`
}

func listOf(count int, route string) string {
	return `{"type": "AllSyncRoute", "children": [` + repeated(count, route) + `]}`
}

var _ = DescribeTable("validate reads or refuses within 64 MiB",
	func(input, want string) {
		for _, engine := range []string{"memcached-proxy", "mcrouter"} {
			// With the collector off, all that is allocated counts, and the figure is the same at every run.
			previous := debug.SetGCPercent(-1)
			var before, after runtime.MemStats
			var output strings.Builder
			runtime.ReadMemStats(&before)
			cli.Run([]string{"validate", "-", "--engine", engine}, strings.NewReader(input), &output, &output)
			runtime.ReadMemStats(&after)
			debug.SetGCPercent(previous)

			spent := after.TotalAlloc - before.TotalAlloc + max(after.StackInuse, before.StackInuse) - before.StackInuse
			GinkgoWriter.Printf("%s: %d MiB\n", engine, spent>>20)
			Expect(spent>>20).To(BeNumerically("<", 64), engine)
			if engine == "memcached-proxy" {
				Expect(output.String()).To(ContainSubstring(want))
			}
		}
	},
	Entry("1,000 lists of 1,024 servers", overLargePool(`"route": `+listOf(1000, `"AllSyncRoute|Pool|a"`)), "over 2048 routes"),
	Entry("ten of those", overLargePool(`"route": `+listOf(10, listOf(1000, `"AllSyncRoute|Pool|a"`))), "too many"),
	Entry("many names for a list", overLargePool(`"route": "NullRoute", "named_handles": {`+
		repeated(12000, `"#":["Pool|a"]`)+`}`), "too many"),
	Entry("a route made for each server", overLargePool(`"route": `+
		listOf(1000, `{"type": "FailoverWithExptimeRoute", "normal": "NullRoute", "failover": "Pool|a"}`)), "too many"),
	Entry("an unknown field for each server", overLargePool(`"route": `+
		listOf(1, `{"type": "Pool", "pool": "a", `+repeated(20000, `"#":0`)+`}`)), "too many"),
	Entry("a long name for each server", strings.ReplaceAll(overLargePool(`"route": "AllSyncRoute|Pool|a"`),
		`a"`, strings.Repeat("a", 100000)+`"`), "shorten them"),
	Entry("the most servers", `{"route": "NullRoute", "named_handles": {`+repeated(40, `"n#": "Pool|#"`)+`}, "pools": {`+
		strings.ReplaceAll(repeated(40, `"#": {"servers": [@]}`), "@", repeated(1024, `"a:1"`))+`}}`, "valid for"),
	Entry("100,000 brackets", strings.Repeat("[", 100000), "nested more than 128 deep"),
	Entry("130,000 numbers", "["+repeated(130000, "0")+"]", "more than 65536 values"),
	Entry("the most values", `{"route": [`+repeated(65000, `""`)+"]}", "list of 0 routes"),
	Entry("brackets in strings and comments", `{"route": "NullRoute", /* `+strings.Repeat("[", 200)+` */ "\"`+
		strings.Repeat("[", 200)+`": 1} // `+strings.Repeat("{", 200), "valid for"),
	Entry("a manifest of a million values", "a: ["+repeated(1000000, "0")+"]", "split it"),
	Entry("a manifest of the most values", "a: {"+repeated(99000, "#")+"}", "holds no Mcrouter"),
	Entry("a manifest of empty lines", "kind: Mcrouter"+strings.Repeat("\n", 3000000), "must be"),
	Entry("a manifest that repeats a long text", "kind: Mcrouter\na: &a "+strings.Repeat("x", 1<<20)+
		"\nb: ["+repeated(1000, "*a")+"]", "every alias written out"),
)
