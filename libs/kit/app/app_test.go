package app_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/app"
)

var _ = DescribeTable("A bad command line is refused by name",
	func(ctx context.Context, argument, want string) {
		Expect(app.App{Name: "test"}.Run(ctx, nil, argument)).To(MatchError(ContainSubstring(want)))
	},
	Entry(nil, "--namespace=a", "not defined: -namespace"),
	Entry(nil, "--namespaces=a,,b", `"" is not the name of a namespace`),
	Entry(nil, "--log-level=loud", `"loud"`),
	Entry(nil, "run", `unexpected argument "run"`),
)
