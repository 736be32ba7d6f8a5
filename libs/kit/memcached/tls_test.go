package memcached

import (
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = DescribeTable("A TLS Secret is checked for",
	func(needs Needs, life time.Duration, swapped string, want OmegaMatcher) {
		data := kittest.NewAuthority().Issue(life, "*.cache")
		data[swapped] = kittest.NewAuthority().Issue(time.Hour)[swapped]
		maps.DeleteFunc(data, func(key string, _ []byte) bool { return "no "+key == swapped })
		_, err := needs.check(data)
		Expect(err).To(want)
	},
	Entry("nothing, if it is fine", Needs{Serving: true, Verifying: true, Names: []string{"a.cache", "b.cache"}}, time.Hour, "", Succeed()),
	Entry("an authority only where one is needed", Needs{Serving: true}, time.Hour, "no ca.crt", Succeed()),
	Entry("a key only where one is needed", Needs{Verifying: true}, time.Hour, "no tls.key", Succeed()),
	Entry("a missing authority", Needs{Verifying: true}, time.Hour, "no ca.crt", MatchError(ContainSubstring(`no certificate in "ca.crt"`))),
	Entry("a missing key", Needs{Serving: true}, time.Hour, "no tls.key", MatchError(ContainSubstring(`"tls.key"`))),
	Entry("another's key", Needs{Serving: true}, time.Hour, "tls.key", MatchError(ContainSubstring("does not match"))),
	Entry("expiry", Needs{Serving: true}, -time.Hour, "", MatchError(ContainSubstring("renew it"))),
	Entry("each name", Needs{Serving: true, Verifying: true, Names: []string{"a.cache", "b.other"}}, time.Hour, "", MatchError(ContainSubstring("not valid for b.other"))),
	Entry("another authority", Needs{Serving: true, Verifying: true, Names: []string{"a.cache"}}, time.Hour, "ca.crt", MatchError(ContainSubstring("check who signed it"))),
)
