package route

import (
	"math"
	"slices"
	"strings"
)

// Failure is a kind of error, by mcrouter's name for it. All the ways in which a server can fail to answer are
// Unreachable, because the proxy does not tell them apart.
type Failure string

// The failures that need a name here.
const (
	Unreachable Failure = "unreachable"
	// LocalError is what an ErrorRoute stands for, unless it names another failure.
	LocalError Failure = "local_error"
)

// defaultFailoverBurst is mcrouter's default.
const defaultFailoverBurst = 1000

var (
	unreachableResults = []string{"connect_error", "connect_timeout", "shutdown", "timeout", "tko"}
	// failoverResults are the other results after which mcrouter fails over by default.
	failoverResults = []string{"busy", "deadline_exceeded", "local_error", "remote_error", "try_again"}
	// otherErrorResults never make the proxy fail over.
	otherErrorResults = []string{
		"aborted", "bad_command", "bad_flags", "bad_exptime", "bad_lease_id", "bad_cas_id", "bad_key", "bad_value",
		"client_error", "ooo", "overloaded", "permission_denied",
	}

	// requestGroups are the keys of "failover_errors".
	requestGroups = []string{"gets", "updates", "deletes"}
)

// Failover holds the options of a route that tries its children in turn.
type Failover struct {
	// Errors holds the failures that lead to the next child, for "gets", "updates" and "deletes". A group that is
	// missing fails over after every failure.
	Errors map[string][]Failure
	// MaxTries is how many children are tried. It is 0 for all.
	MaxTries int
	// LeastFailures orders the children after the first by their recent failures.
	LeastFailures bool
	// Limit is nil if any number of requests can fail over.
	Limit *FailoverLimit
}

// FailoverLimit lets only a share of the requests fail over, after a burst.
type FailoverLimit struct {
	Rate  float64
	Burst float64
}

func (p *parser) parseFailover(handle *Handle, object *node) {
	if errors := object.member("failover_errors"); errors != nil {
		p.parseFailoverErrors(handle, errors)
	}
	if policy := p.optionalField(object, "failover_policy", kindObject); policy != nil {
		p.parseFailoverPolicy(handle, policy)
	}
	if limit := p.optionalField(object, "failover_limit", kindObject); limit != nil {
		p.requiredField(limit, "rate")
		handle.Failover.Limit = &FailoverLimit{
			Rate:  min(1, p.numberOr(limit, "rate", math.MaxInt32, 0)),
			Burst: max(1, p.numberOr(limit, "burst", math.MaxInt32, defaultFailoverBurst)),
		}
		handle.McrouterOnly = append(handle.McrouterOnly, limit.unknownFields()...)
	}

	// The first has no effect in the text protocol, and the second only on leases, which the proxy does not have.
	p.optionalBool(object, "failover_tag", false)
	p.optionalBool(object, "enable_lease_pairing", false)
}

// parseFailoverErrors reads one list for all requests, or an object with a list for some of requestGroups.
func (p *parser) parseFailoverErrors(handle *Handle, field *node) {
	if field.kind != kindList && !p.expectKind(field, kindObject) {
		return
	}

	handle.Failover.Errors = map[string][]Failure{}
	for _, group := range requestGroups {
		list := field
		if field.kind == kindObject {
			list = p.optionalField(field, group, kindList)
		}
		if list != nil {
			handle.Failover.Errors[group] = p.parseFailures(list)
		}
	}
	handle.McrouterOnly = append(handle.McrouterOnly, field.unknownFields()...)
}

func (p *parser) parseFailures(list *node) []Failure {
	var failures []Failure
	for i, name := range p.shortStrings(list) {
		if failure := failureOf(name); failure != "" {
			failures = append(failures, failure)
		} else if !slices.Contains(otherErrorResults, name) {
			usual := strings.Join(slices.Concat(unreachableResults, failoverResults), ", ")
			p.errorf(list.items[i], "%.64q is not an error; the usual ones are %s", name, usual)
		}
	}
	return failures
}

// failureOf returns the kind of one of mcrouter's results, or "" if routes do not fail over after it.
func failureOf(result string) Failure {
	switch {
	case slices.Contains(unreachableResults, result):
		return Unreachable
	case slices.Contains(failoverResults, result):
		return Failure(result)
	default:
		return ""
	}
}

func (p *parser) parseFailoverPolicy(handle *Handle, policy *node) {
	typeName := p.requiredString(policy, "type")
	if typeName == nil {
		return
	}

	switch typeName.text {
	case "LeastFailuresPolicy":
		handle.Failover.LeastFailures = true
		p.requiredField(policy, "max_tries")
	case "InOrderPolicy":
	default:
		handle.needsMcrouter(typeName, "this failover policy")
		return
	}
	handle.Failover.MaxTries = p.intOr(policy, "max_tries", 1, 0)
	handle.McrouterOnly = append(handle.McrouterOnly, policy.unknownFields()...)
}

// parseErrorResult reads the field "result" of an ErrorRoute.
func (p *parser) parseErrorResult(handle *Handle, object *node) {
	result := p.optionalField(object, "result", kindString)
	if result == nil {
		return
	}
	handle.Failure = failureOf(strings.TrimPrefix(result.text, "mc_res_"))
	if handle.Failure == "" {
		handle.needsMcrouter(result, "this result")
	}
}
