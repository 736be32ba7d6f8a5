package document

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// This file holds what the decoder accepts only in the predecessor's configuration.

// cloudWideSections are the top-level sections that do not describe a service.
var cloudWideSections = []string{
	"admin", "backup", "backupPods", "cache", "database", "messaging", "monitoring", "nodes", "restore", "trial",
}

// commonServiceKeys are valid for most services, and the predecessor ignored them on the others.
var commonServiceKeys = []string{"endpoint", "hostAliases", "ingress", "mysql", "sentryDSN"}

// ignoredKeyWarning returns the warning for an unknown key that the predecessor accepted in the
// section at path. It returns "" if the key is simply a mistake.
func ignoredKeyWarning(path, key string) string {
	isTopLevelSection := path != "" && !strings.ContainsAny(path, ".[")
	if !isTopLevelSection || slices.Contains(cloudWideSections, path) {
		return ""
	}

	if key == "configDir" || service.IsRetiredKey(path, key) {
		return "is retired and has no effect; remove it"
	}
	if slices.Contains(commonServiceKeys, key) {
		return "has no meaning for this service; remove it"
	}
	return ""
}

// isIngressType reports whether target is Ingress, or the variant of a service with several hosts.
func isIngressType(target reflect.Type) bool {
	return strings.HasSuffix(target.Name(), "Ingress")
}

// decodeIngressList turns a list of ingresses into one: the first, with the hosts of the others as its
// additionalHosts.
func (d decoder) decodeIngressList(list *yaml.Node, target reflect.Type, path string) any {
	if len(list.Content) == 0 {
		return nil
	}

	first, isSection := d.decode(list.Content[0], target, path).(map[string]any)
	if !isSection {
		d.found.addFault(list, path, "the first entry needs a host")
		return nil
	}

	for i := 1; i < len(list.Content); i++ {
		item := list.Content[i]
		itemPath := indexPath(path, i)

		ingress, _ := d.decode(item, target, itemPath).(map[string]any)
		host, hasOneHost := ingress["host"].(string)
		if !hasOneHost || len(ingress) != 1 {
			d.found.addFault(item, itemPath,
				"a further entry takes one host name and nothing else; the settings of the first apply to all")
		}

		hosts, _ := first["additionalHosts"].([]any)
		first["additionalHosts"] = append(hosts, host)
	}
	return first
}
