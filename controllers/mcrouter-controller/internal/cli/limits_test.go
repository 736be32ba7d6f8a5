package cli_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// repeatItem joins count copies of item with commas. Each copy has its index in place of #.
func repeatItem(count int, item string) string {
	items := make([]string, count)
	for i := range items {
		items[i] = strings.ReplaceAll(item, "#", fmt.Sprint(i))
	}
	return strings.Join(items, ",")
}

// withLargePool returns a configuration with those fields, and with 1,024 servers as pool a.
func withLargePool(fields string) string {
	return `{"pools": {"a": {"servers": [` + repeatItem(1024, `"h#:1"`) + `]}}, ` + fields + `}`
}

// allSyncOf returns a route that has count copies of child.
func allSyncOf(count int, child string) string {
	return `{"type": "AllSyncRoute", "children": [` + repeatItem(count, child) + `]}`
}

// fortyLargePools returns a configuration with about as many servers as fit into one.
func fortyLargePools() string {
	pool := `"#": {"servers": [` + repeatItem(1024, `"a:1"`) + `]}`
	return fmt.Sprintf(`{"route": "NullRoute", "named_handles": {%s}, "pools": {%s}}`,
		repeatItem(40, `"n#": "Pool|#"`), repeatItem(40, pool))
}

// allocatedMiB returns how much heap and stack f allocates. The garbage collector is off meanwhile, so that the
// result is the same at every run.
func allocatedMiB(f func()) uint64 {
	previousPercent := debug.SetGCPercent(-1)
	defer debug.SetGCPercent(previousPercent)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)

	heap := after.TotalAlloc - before.TotalAlloc
	stack := max(after.StackInuse, before.StackInuse) - before.StackInuse
	return (heap + stack) >> 20
}

var _ = DescribeTable("validate accepts or refuses a large input within 64 MiB",
	func(stdin, wantForProxy string) {
		for _, engine := range []string{"memcached-proxy", "mcrouter"} {
			var output string
			allocated := allocatedMiB(func() {
				_, output = run(stdin, "validate", "-", "--engine", engine)
			})

			GinkgoWriter.Printf("%s: %d MiB\n", engine, allocated)
			Expect(allocated).To(BeNumerically("<", 64), engine)
			if engine == "memcached-proxy" {
				Expect(output).To(ContainSubstring(wantForProxy))
			}
		}
	},
	Entry("1,000 lists of 1,024 servers",
		withLargePool(`"route": `+allSyncOf(1000, `"AllSyncRoute|Pool|a"`)),
		"over 2048 routes"),
	Entry("10,000 lists of 1,024 servers",
		withLargePool(`"route": `+allSyncOf(10, allSyncOf(1000, `"AllSyncRoute|Pool|a"`))),
		"too many"),
	Entry("many names for a list",
		withLargePool(`"route": "NullRoute", "named_handles": {`+repeatItem(12000, `"#":["Pool|a"]`)+`}`),
		"too many"),
	Entry("a route that is made for each server",
		withLargePool(`"route": `+allSyncOf(1000,
			`{"type": "FailoverWithExptimeRoute", "normal": "NullRoute", "failover": "Pool|a"}`)),
		"too many"),
	Entry("unknown fields for each server",
		withLargePool(`"route": `+allSyncOf(1, `{"type": "Pool", "pool": "a", `+repeatItem(20000, `"#":0`)+`}`)),
		"too many"),
	Entry("a long pool name for each server",
		strings.ReplaceAll(withLargePool(`"route": "AllSyncRoute|Pool|a"`), `a"`, strings.Repeat("a", 100000)+`"`),
		"shorten them"),
	Entry("the most servers",
		fortyLargePools(),
		"valid for"),
	Entry("100,000 brackets",
		strings.Repeat("[", 100000),
		"nested more than 128 deep"),
	Entry("130,000 numbers",
		"["+repeatItem(130000, "0")+"]",
		"more than 65536 values"),
	Entry("the most values",
		`{"route": [`+repeatItem(65000, `""`)+"]}",
		"list of 0 routes"),
	Entry("brackets in strings and comments",
		fmt.Sprintf(`{"route": "NullRoute", /* %s */ "\"%[1]s": 1} // %s`,
			strings.Repeat("[", 200), strings.Repeat("{", 200)),
		"valid for"),
	Entry("a manifest with a million values",
		"a: ["+repeatItem(1000000, "0")+"]",
		"split it"),
	Entry("a manifest with the most values",
		"a: {"+repeatItem(99000, "#")+"}",
		"holds no Mcrouter"),
	Entry("a manifest of empty lines",
		"kind: Mcrouter"+strings.Repeat("\n", 3000000),
		"must be"),
	Entry("a manifest that repeats a long text",
		"kind: Mcrouter\na: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+repeatItem(1000, "*a")+"]",
		"every alias written out"),
)
