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

// clientRules returns the rules of a user that clients log in to a member as.
func (d *dataServer) clientRules(user protocol.User, hasLoaded bool) aclRules {
	isDefault := user.Name == protocol.DefaultUser
	if isDefault && !user.Rights.Limited() {
		return d.unlimitedRules(user)
	}

	// Redis 7.4 and Valkey 9.1 replay the transactions in the AOF with the rights of the default user, and silently
	// drop those that it may not run. So until the data is loaded, that user can do everything except log in.
	if isDefault && !hasLoaded {
		return aclRules{"off", "&*"}.allowAll()
	}
	if user.Rights.Disabled {
		return aclRules{"off", "-@all"}
	}

	given := user.Rights.Rules
	if d.ruleCheck.refuses(given) {
		given = user.Rights.LastGoodRules
	}
	if d.ruleCheck.refuses(given) {
		given = nil
	}
	rules := append(loginRules(user.Accepts()...), d.program.limitedRules(given)...)
	if d.sharded {
		rules = rules.allow(d.program.clusterClientCommands()...)
	}
	return rules
}

// unlimitedRules allow everything except gaining the rights of another user, and changing who is master.
func (d *dataServer) unlimitedRules(user protocol.User) aclRules {
	rules := loginRules(user.Accepts()...).allowAll()
	rules = rules.deny("acl").allow(
		"acl|cat", "acl|genpass", "acl|getuser", "acl|help", "acl|list", "acl|log", "acl|users", "acl|whoami")

	if !d.program.atLeast(7, 0) {
		// A module could read the settings file. Later versions refuse to load one by themselves.
		rules = rules.deny("module").allow("module|list")
	}
	if d.settings.Isolated {
		// Another cluster's Sentinel that fails to log in carries on as this user.
		rules = rules.deny("slaveof", "replicaof", "failover")
	}
	if d.sharded {
		rules = rules.deny("cluster").allow(d.program.clusterReadCommands()...)
	}
	return rules
}

// limitedRules surrounds the rules from the spec. The last rule wins, so whatever those say, the user has no
// administrative command, and has what client libraries send when they connect.
func (p program) limitedRules(given []string) aclRules {
	rules := append(aclRules{"resetchannels"}, given...)
	rules = rules.deny("@admin")
	rules = rules.allow("ping", "role", "acl|whoami", "client|getname", "client|id", "client|setname")
	if p.atLeast(7, 2) {
		rules = rules.allow("client|setinfo")
	}
	return rules
}

// ruleCheck has an entry for each list of rules that a trial server was given. The entry is the server's reason
// for refusing the list, or "".
type ruleCheck map[string]string

func ruleKey(rules []string) string {
	return strings.Join(rules, " ")
}

// refuses is also true for rules that have not been tried.
func (c ruleCheck) refuses(rules []string) bool {
	reason, tried := c[ruleKey(rules)]
	return !tried || reason != ""
}

// checkRules tries the users' rules on a trial server. Only the server knows its commands, and it does not start
// with a rule that it refuses.
func (d *dataServer) checkRules(ctx context.Context) error {
	wanted := map[string][]string{}
	for _, user := range d.settings.ClientUsers() {
		if len(user.Rights.Rules) > 0 {
			wanted[ruleKey(user.Rights.Rules)] = user.Rights.Rules
			wanted[ruleKey(user.Rights.LastGoodRules)] = user.Rights.LastGoodRules
		}
	}
	allTried := !slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), func(key string) bool {
		_, tried := d.ruleCheck[key]
		return !tried
	})
	if allTried || !d.program.hasUsers() {
		return nil
	}

	checked := ruleCheck{}
	// The modules that the server started with add commands.
	err := d.program.withTrialServer(ctx, d.config.atStart.accepted, func(trial *server.Client) error {
		for key, rules := range wanted {
			err := setUser(ctx, trial, "trial", d.program.limitedRules(rules))
			if err != nil && !conn.IsReply(err) {
				return err
			}

			checked[key] = ""
			if err != nil {
				checked[key] = server.ReplyText(err)
				log.Print("A user's rules are refused: ", checked[key])
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("trying the users' rules: %w", err)
	}

	d.ruleCheck = checked
	return nil
}

// refusedRules returns the server's reason for each user whose rules it refuses.
func (d *dataServer) refusedRules() map[string]string {
	refused := map[string]string{}
	for _, user := range d.settings.ClientUsers() {
		if reason := d.ruleCheck[ruleKey(user.Rights.Rules)]; reason != "" {
			refused[user.Name] = reason
		}
	}
	return refused
}
