package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

const defaultUser = "default"

// loginRules returns the ACL rules of a user who can log in with any of passwords, and do nothing yet.
// An empty password lets anyone in.
func loginRules(passwords ...string) []string {
	rules := []string{"on"}
	for _, password := range passwords {
		if password == "" {
			rules = append(rules, "nopass")
		} else {
			rules = append(rules, fmt.Sprintf("#%x", sha256.Sum256([]byte(password))))
		}
	}
	return append(rules, "&*", "-@all")
}

// allowAll adds every key and command to rules.
func allowAll(rules []string) []string { return append(rules, "~*", "+@all") }

// allow adds commands to rules. A subcommand is written as in "config|get".
func allow(rules []string, commands ...string) []string {
	for _, command := range commands {
		rules = append(rules, "+"+command)
	}
	return rules
}

func userDirectives(users map[string][]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(users)) {
		text.WriteString(line("user "+name, users[name]...))
	}
	return text.String()
}

// userKeeper remembers how each user read when it was last set, since each version prints rules its own way.
type userKeeper map[string]keptUser

type keptUser struct{ rules, listed string }

// keepUsers gives the server the wanted users, and deletes the others.
func (a *agent) keepUsers(ctx context.Context, keeper *userKeeper, wanted map[string][]string) error {
	if len(wanted) == 0 {
		return nil
	}
	if *keeper == nil {
		*keeper = userKeeper{}
	}
	if err := a.logInAsSystem(ctx, wanted[settings.SystemUser]); err != nil {
		return err
	}
	listed, err := listUsers(ctx, a.conn)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		rules := strings.Join(wanted[name], " ")
		if (*keeper)[name] == (keptUser{rules, listed[name]}) {
			continue
		}
		if err := setUser(ctx, a.conn, name, wanted[name]); err != nil {
			return err
		}
		after, err := listUsers(ctx, a.conn)
		if err != nil {
			return err
		}
		(*keeper)[name] = keptUser{rules, after[name]}
	}

	for name := range listed {
		// A custom command may bring users of its own.
		theirs := len(a.command) > 0 && !strings.HasPrefix(name, settings.SystemUser)
		if wanted[name] != nil || theirs {
			continue
		}
		if err := a.conn.Do(ctx, "ACL", "DELUSER", name).Err(); err != nil {
			return fmt.Errorf("deleting user %q: %w", name, err)
		}
		log.Printf("Deleted user %q", name)
	}
	return nil
}

// logInAsSystem replaces a connection of the default user, who is about to lose the right to set users.
// Only a server that a custom command started lacks the system user.
func (a *agent) logInAsSystem(ctx context.Context, rules []string) error {
	if a.conn.Login.User == settings.SystemUser {
		return nil
	}
	if err := setUser(ctx, a.conn, settings.SystemUser, rules); err != nil {
		return err
	}
	system := server.Login{User: settings.SystemUser, Password: a.settings.SystemPassword}
	conn, err := server.Dial(ctx, a.local, []server.Login{system})
	if err != nil {
		return fmt.Errorf("logging in as %s: %w", system.User, err)
	}
	_ = a.conn.Close()
	a.conn = conn
	a.applyTimeout()
	a.login = system
	return nil
}

func setUser(ctx context.Context, conn *server.Conn, name string, rules []string) error {
	if err := conn.Do(ctx, server.Args([]string{"ACL", "SETUSER", name, "reset"}, rules)...).Err(); err != nil {
		return fmt.Errorf("setting user %s: %w", name, err)
	}
	return nil
}

func listUsers(ctx context.Context, conn *server.Conn) (map[string]string, error) {
	lines, err := conn.Do(ctx, "ACL", "LIST").StringSlice()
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
