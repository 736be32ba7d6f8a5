package agent

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// appliedUsers remembers each user as it was last set. Comparing with the wanted rules would not
// do, because each version of the server lists rules in its own way.
type appliedUsers map[string]appliedUser

type appliedUser struct {
	// sent are the rules that were sent, and listed is how ACL LIST showed them.
	sent   string
	listed string
}

// userLines returns the lines of a configuration file that define users.
func userLines(users map[string]aclRules) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(users)) {
		text.WriteString(configLine("user "+name, users[name]...))
	}
	return text.String()
}

// applyUsers gives the server the wanted users, and deletes the others.
func (a *agent) applyUsers(
	ctx context.Context, dialer conn.Dialer, applied appliedUsers, wanted map[string]aclRules,
) error {
	if len(wanted) == 0 {
		return nil
	}
	if err := a.logInAsSystemUser(ctx, dialer, wanted[protocol.SystemUser]); err != nil {
		return err
	}
	listed, err := listUsers(ctx, a.client)
	if err != nil {
		return err
	}

	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		rules := strings.Join(wanted[name], " ")
		if applied[name].sent == rules && applied[name].listed == listed[name] {
			continue
		}
		if applied[name].sent == rules {
			a.undone = a.undone.With("the user " + name)
		}

		if err := setUser(ctx, a.client, name, wanted[name]); err != nil {
			return err
		}
		listedAfter, err := listUsers(ctx, a.client)
		if err != nil {
			return err
		}
		applied[name] = appliedUser{sent: rules, listed: listedAfter[name]}
	}
	return a.deleteOtherUsers(ctx, listed, applied, wanted)
}

func (a *agent) deleteOtherUsers(
	ctx context.Context, listed map[string]string, applied appliedUsers, wanted map[string]aclRules,
) error {
	for name := range listed {
		// A custom command may define users of its own.
		fromCommand := a.hasCustomCommand() && !protocol.IsOwnUser(name) && applied[name].sent == ""
		if wanted[name] != nil || fromCommand {
			continue
		}

		if err := a.client.Send(ctx, "ACL", "DELUSER", name); err != nil {
			return fmt.Errorf("deleting user %q: %w", name, err)
		}
		if applied[name].sent == "" {
			a.undone = a.undone.With("the user " + name)
		}
		delete(applied, name)
		log.Printf("Deleted user %q", name)
	}
	return nil
}

// logInAsSystemUser replaces a connection of the default user, who is about to lose the right to
// set users. Only a server that a custom command started lacks the system user.
func (a *agent) logInAsSystemUser(ctx context.Context, dialer conn.Dialer, rules aclRules) error {
	if a.client.Login.User == protocol.SystemUser {
		return nil
	}
	if err := setUser(ctx, a.client, protocol.SystemUser, rules); err != nil {
		return err
	}

	login := conn.Login{User: protocol.SystemUser, Password: a.settings.SystemPassword}
	client, err := server.Dial(ctx, dialer.As(login), a.localAddress)
	if err != nil {
		return fmt.Errorf("logging in as %s: %w", login.User, err)
	}

	_ = a.client.Close()
	a.client = client
	a.lastLogin = login
	return nil
}

func setUser(ctx context.Context, client *server.Client, name string, rules aclRules) error {
	words := append([]string{"ACL", "SETUSER", name, "reset"}, rules...)
	if err := client.Send(ctx, words...); err != nil {
		return fmt.Errorf("setting user %s: %w", name, err)
	}
	return nil
}

// listUsers returns the rules of each user, as the server lists them.
func listUsers(ctx context.Context, client *server.Client) (map[string]string, error) {
	lines, err := client.Do(ctx, "ACL", "LIST").StringSlice()
	if err != nil {
		return nil, fmt.Errorf("listing users: %w", err)
	}

	users := map[string]string{}
	for _, line := range lines {
		name, rules, _ := strings.Cut(strings.TrimPrefix(line, "user "), " ")
		users[name] = rules
	}
	return users, nil
}
