package certs_test

import (
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = DescribeTable("A TLS Secret is checked for",
	func(required certs.Requirements, life time.Duration, swapped string, want OmegaMatcher) {
		data := kittest.NewAuthority().Issue(life, "*.cache")
		data[swapped] = kittest.NewAuthority().Issue(time.Hour)[swapped]
		maps.DeleteFunc(data, func(key string, _ []byte) bool { return "no "+key == swapped })
		_, err := certs.Parse(data, required)
		Expect(err).To(want)
	},
	Entry(
		"nothing, if it is fine",
		certs.Requirements{Serving: true, Verifying: true, Names: []string{"a.cache", "b.cache"}},
		time.Hour,
		"",
		Succeed(),
	),
	Entry("an authority only where one is needed", certs.Requirements{Serving: true}, time.Hour, "no ca.crt", Succeed()),
	Entry("a key only where one is needed", certs.Requirements{Verifying: true}, time.Hour, "no tls.key", Succeed()),
	Entry(
		"a missing authority",
		certs.Requirements{Verifying: true},
		time.Hour,
		"no ca.crt",
		MatchError(ContainSubstring(`no certificate in "ca.crt"`)),
	),
	Entry(
		"a missing key",
		certs.Requirements{Serving: true},
		time.Hour,
		"no tls.key",
		MatchError(ContainSubstring(`"tls.key"`)),
	),
	Entry(
		"another's key",
		certs.Requirements{Serving: true},
		time.Hour,
		"tls.key",
		MatchError(ContainSubstring("does not match")),
	),
	Entry("expiry", certs.Requirements{Serving: true}, -time.Hour, "", MatchError(ContainSubstring("renew it"))),
	Entry(
		"each name",
		certs.Requirements{Serving: true, Verifying: true, Names: []string{"a.cache", "b.other"}},
		time.Hour,
		"",
		MatchError(ContainSubstring("not valid for b.other")),
	),
	Entry(
		"another authority",
		certs.Requirements{Serving: true, Verifying: true, Names: []string{"a.cache"}},
		time.Hour,
		"ca.crt",
		MatchError(ContainSubstring("check who signed it")),
	),
)
