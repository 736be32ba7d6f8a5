package conn_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("Dialling a real server", func() {
	settings := protocol.Settings{SystemPassword: "system", Password: "clients"}
	isolated := settings
	isolated.Isolated = true

	start := func(args ...string) string {
		address := kittest.FreeAddress()
		host, port := conn.SplitAddress(address)
		args = append([]string{"--bind", host, "--port", port, "--dir", GinkgoT().TempDir(), "--save", ""}, args...)
		DeferCleanup(kittest.StartServer(address, kittest.Tool("bin/redis-server"), args...).Kill)
		return address
	}
	loginAt := func(ctx context.Context, dialer conn.Dialer, address string) (conn.Login, error) {
		connection, err := dialer.Dial(ctx, address)
		if err != nil {
			return conn.Login{}, err
		}
		return connection.Login, connection.Close()
	}

	It("prefers the system user", func(ctx context.Context) {
		address := start("--user", protocol.SystemUser, "on", ">system", "+@all")
		Expect(loginAt(ctx, conn.ToMembers(settings), address)).To(HaveField("User", protocol.SystemUser))
	})

	It("falls back to the default user, except on another pod of an isolated cluster", func(ctx context.Context) {
		address := start("--requirepass", "clients")
		Expect(loginAt(ctx, conn.ToMembers(settings), address)).To(Equal(conn.Login{Password: "clients"}))
		Expect(loginAt(ctx, conn.ToLocalMember(isolated), address)).To(Equal(conn.Login{Password: "clients"}))
		Expect(loginAt(ctx, conn.ToMembers(isolated), address)).Error().To(MatchError(conn.ErrLoginRefused))
	})

	It("reaches a server that still has the last password", func(ctx context.Context) {
		address := start("--requirepass", "last")
		last := conn.Login{Password: "last"}
		Expect(loginAt(ctx, conn.ToLocalMember(settings).WithFallback(last), address)).To(Equal(last))
	})

	It("takes a refusal for a sign of life", func(ctx context.Context) {
		Expect(conn.Dialer{}.Responds(ctx, start("--requirepass", "other"))).To(BeTrue())
	})
})
