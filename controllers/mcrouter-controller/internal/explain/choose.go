package explain

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/kit/keyhash"
)

var readCommands = []string{"get", "gets", "gat", "gats", "metaget"}

// choose returns what a route decides about a key, in words, and the branches that follow from that.
func (w *walker) choose(handle *route.Handle, k key) (string, []branch) {
	if features := route.FirstFeatures(handle.McrouterOnly); len(features) > 0 {
		w.err = route.ErrorList{features[0].Errorf("only mcrouter itself knows what %s does", features[0].Name)}
		return "", nil
	}
	isRead := slices.Contains(readCommands, w.request.Command)

	switch handle.Type {
	case route.PoolRoute, route.HashRoute:
		return w.chooseByHash(handle, k)
	case route.ShadowRoute:
		return "", append(always(k, handle.Children...), shadowsOf(handle, 0, k)...)
	case route.PrefixSelectorRoute:
		return chooseByPrefix(handle, k)
	case route.OperationSelectorRoute:
		return choosePolicy(handle, w.request.Command, "command "+w.request.Command, k)
	case route.MigrateRoute:
		return w.chooseByTime(handle, k)
	case route.ModifyKeyRoute:
		return "", always(changeKey(handle.KeyChange, k), handle.Children...)
	case route.LoadBalancerRoute:
		return "", balance(handle, k)
	case route.FailoverRoute:
		return "", inTurn(k, "after a failure", handle.Children)
	case route.MissFailoverRoute, route.WarmUpRoute, route.L1L2CacheRoute:
		if isRead || (handle.Type == route.MissFailoverRoute && w.request.Command == "delete") {
			return "", inTurn(k, "after a miss", handle.Children)
		}
		return "", always(k, handle.Children[0])
	case route.ReplicatedRoute:
		if strings.HasPrefix(w.request.Command, "get") {
			return "pool " + handle.Pool.Name, inTurn(k, "after a miss", servers(handle.Pool))
		}
		return "pool " + handle.Pool.Name, always(k, servers(handle.Pool)...)
	case route.RandomRoute:
		return "one child, at random", always(k, handle.Children...)
	case route.HostIDRoute, route.LatestRoute:
		return "each router pod makes its own choice", always(k, handle.Children...)
	default:
		return handle.Message, always(k, handle.Children...)
	}
}

func always(k key, handles ...*route.Handle) []branch {
	var branches []branch
	for _, handle := range handles {
		branches = append(branches, branch{handle: handle, key: k, isDirect: true})
	}
	return branches
}

// inTurn returns branches of which all but the first are taken only on a condition.
func inTurn(k key, condition string, handles []*route.Handle) []branch {
	branches := always(k, handles[0])
	for _, handle := range handles[1:] {
		branches = append(branches, branch{handle: handle, key: k, condition: condition})
	}
	return branches
}

func servers(pool *route.Pool) []*route.Handle {
	var handles []*route.Handle
	for position := range pool.Servers {
		handles = append(handles, &route.Handle{Type: route.Destination, Pool: pool, Position: position})
	}
	return handles
}

func (w *walker) chooseByHash(handle *route.Handle, k key) (string, []branch) {
	children := handle.Children
	detail := ""
	if handle.Type == route.PoolRoute {
		children = servers(handle.Pool)
		detail = "pool " + handle.Pool.Name + ", "
		if len(handle.Pool.McrouterOnly) > 0 {
			w.err = fmt.Errorf("only mcrouter itself knows all about pool %s", handle.Pool.Name)
		}
	}
	if len(children) == 0 {
		return detail + "which is empty", nil
	}

	hash := w.config.HashOf(handle)
	position, err := locate(hash, keyhash.HashedPart(k.rest), len(children))
	if err != nil {
		w.err = err
		return "", nil
	}

	detail += string(hash.Function)
	if hash.Salt != "" {
		detail += fmt.Sprintf(" with salt %q", hash.Salt)
	}
	detail += fmt.Sprintf(", position %d of 0 to %d", position, len(children)-1)
	return detail, append(always(k, children[position]), shadowsOf(handle, position, k)...)
}

// locate returns the position of the child that holds a key.
func locate(hash route.Hash, hashedPart string, children int) (int, error) {
	salted := hashedPart + hash.Salt
	switch {
	case hash.Function == route.Ch3:
		return keyhash.Ch3(salted, children), nil
	case hash.Function == route.WeightedCh3:
		return keyhash.WeightedCh3(salted, hash.Weights), nil
	case hash.Function == route.Crc32:
		return keyhash.Crc32(salted, children), nil
	case hash.Function == route.Rendezvous:
		return keyhash.Rendezvous(salted, hash.Tags), nil
	case hash.Function == route.ConstShard:
		return keyhash.ConstShard(salted, children), nil
	case hash.Function == route.PoolJump && hash.Salt == "":
		return keyhash.Jump(hashedPart, children), nil
	default:
		return 0, errors.New("with hashing Jump, only a whole pool without a salt can be explained")
	}
}

// shadowsOf returns the shadows that take a key which goes to the child at a position.
func shadowsOf(handle *route.Handle, position int, k key) []branch {
	hashedPart := keyhash.HashedPart(k.rest)
	fingerprint := keyhash.Fingerprint(hashedPart)

	var branches []branch
	for _, shadow := range handle.Shadows {
		takesKey := slices.Contains(shadow.Keys, hashedPart)
		if len(shadow.Keys) == 0 {
			takesKey = shadow.CoversChild(position) &&
				keyhash.Threshold(shadow.FirstKeyShare) <= fingerprint && fingerprint <= keyhash.Threshold(shadow.LastKeyShare)
		}
		if takesKey {
			branches = append(branches, branch{handle: shadow.Target, key: k, condition: "as a shadow"})
		}
	}
	return branches
}

func chooseByPrefix(handle *route.Handle, k key) (string, []branch) {
	length := len(k.rest)
	for length > 0 && handle.Policies[k.rest[:length]] == nil {
		length--
	}
	return choosePolicy(handle, k.rest[:length], fmt.Sprintf("prefix %q", k.rest[:length]), k)
}

// choosePolicy follows a selector's policy of that name, which title describes, or else its default.
func choosePolicy(handle *route.Handle, name, title string, k key) (string, []branch) {
	switch {
	case handle.Policies[name] != nil:
		return title, always(k, handle.Policies[name])
	case handle.Default != nil:
		return "the default", always(k, handle.Default)
	default:
		return "no policy matches, and there is no default", nil
	}
}

func (w *walker) chooseByTime(handle *route.Handle, k key) (string, []branch) {
	interval := handle.Migration.Interval
	elapsed := w.request.Time.Unix() - handle.Migration.Start
	switchAfter := interval + int64(keyhash.Fingerprint(keyhash.HashedPart(k.rest)))%interval

	switch {
	case w.request.Command == "delete" && elapsed >= 0 && elapsed < 2*interval:
		return "deletes go to both", always(k, handle.Children...)
	case elapsed < switchAfter:
		detail := fmt.Sprintf("this key moves at Unix time %d", handle.Migration.Start+switchAfter)
		return detail, always(k, handle.Children[0])
	default:
		return "this key has moved", always(k, handle.Children[1])
	}
}

func changeKey(change *route.KeyChange, k key) key {
	switch {
	case change.ReplacedPrefix != nil && strings.HasPrefix(k.rest, *change.ReplacedPrefix):
		k.rest = change.Prefix + strings.TrimPrefix(k.rest, *change.ReplacedPrefix)
	case strings.HasPrefix(k.rest, change.Prefix):
	case change.InPlace && len(k.rest) >= len(change.Prefix):
		k.rest = change.Prefix + k.rest[len(change.Prefix):]
	default:
		k.rest = change.Prefix + k.rest
	}

	k.rest += change.Suffix
	if change.RoutingPrefix != nil {
		k.routingPrefix = *change.RoutingPrefix
	}
	return k
}

// balance returns the children of a LoadBalancerRoute in the order in which it tries them for a key.
func balance(handle *route.Handle, k key) []branch {
	untried := slices.Clone(handle.Children)
	tries := min(handle.FailoverCount, len(untried))
	salt := handle.Hash.Salt

	var order []*route.Handle
	for left := tries - 1; left >= 0; left-- {
		position := keyhash.Ch3(keyhash.HashedPart(k.rest)+salt, len(untried))
		order = append(order, untried[position])

		last := len(untried) - 1
		untried[position] = untried[last]
		untried = untried[:last]
		salt = handle.Hash.Salt + strconv.Itoa(left)
	}
	return inTurn(k, "after a failure", order)
}
