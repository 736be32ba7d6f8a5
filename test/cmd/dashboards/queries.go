package main

import (
	"fmt"
	"strings"
)

const describeHelp = "kubectl describe shows the message, which names the cause and the fix."

// rate is a counter's rate over the board's pods, with any further matchers.
func rate(counter string, matchers ...string) string {
	all := append([]string{"$pods"}, matchers...)
	return fmt.Sprintf("rate(%s{%s}[$__rate_interval])", counter, strings.Join(all, ","))
}

func sum(expr string) string {
	return "sum(" + expr + ")"
}

func sumBy(groupLabels, expr string) string {
	return "sum by (" + groupLabels + ") (" + expr + ")"
}

// orZero gives 0 in place of an empty result, but only if the series of present exist.
// That keeps "none" apart from "nothing reports".
func orZero(expr, present string) string {
	return expr + " or 0 * max(" + present + ")"
}

// conditionPanel shows whether a condition of the chosen resource is true.
func conditionPanel(title, condition string) panel {
	isTrue := fmt.Sprintf(`max(flotilla_resource_condition{$resource,type=%q,status="True"})`, condition)
	reported := fmt.Sprintf(`flotilla_resource_condition{$resource,type=%q}`, condition)
	return yesNo(title, orZero(isTrue, reported))
}

func conditionsTable() panel {
	const expr = "max by (type, status, reason) (flotilla_resource_condition{$resource})"
	return table("Conditions", expr).withHelp(describeHelp)
}

func memcachedTraffic() panel {
	return graph("Traffic", "Bps",
		line(sum(rate("memcached_read_bytes_total")), "in"),
		line(sum(rate("memcached_written_bytes_total")), "out"))
}

func memcachedConnections() panel {
	const expr = "memcached_current_connections{$pods} / memcached_max_connections{$pods}"
	return perPod("Connections in use", "percentunit", expr)
}
