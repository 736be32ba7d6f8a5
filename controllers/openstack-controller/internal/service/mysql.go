package service

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

const serverOptionsPath = "database.mysqlConf"

// reservedServerOptions cannot be set: changing one would lose the data, or the controller's access.
var reservedServerOptions = []string{"datadir", "init_file", "port", "socket"}

// galeraOptions cannot be set in a highly available cloud: changing one would break or expose the replication.
var galeraOptions = []string{
	"bind_address", "binlog_format", "innodb_autoinc_lock_mode", "innodb_flush_log_at_trx_commit",
	"wsrep_cluster_address", "wsrep_on", "wsrep_provider", "wsrep_provider_options", "wsrep_sst_auth", "wsrep_sst_method",
}

// MySQL returns the service's mysql section, overridden by the fields that spec.backup sets.
func (s *Service) MySQL(spec *v1alpha1.OpenStackSpec) v1alpha1.MySQL {
	if len(s.Needs.Databases) == 0 {
		return v1alpha1.MySQL{}
	}

	own := cmp.Or(s.Section(spec).MySQL, &v1alpha1.MySQL{})
	shared := cmp.Or(spec.Backup, &v1alpha1.MySQL{})
	merged := v1alpha1.MySQL{
		Size:                cmp.Or(shared.Size, own.Size),
		MySQLConf:           own.MySQLConf,
		URL:                 cmp.Or(shared.URL, own.URL),
		SecretName:          cmp.Or(shared.SecretName, own.SecretName),
		Schedule:            cmp.Or(shared.Schedule, own.Schedule),
		Keep:                cmp.Or(shared.Keep, own.Keep),
		PassphraseSecretRef: cmp.Or(shared.PassphraseSecretRef, own.PassphraseSecretRef),
	}
	if shared.MySQLConf != nil {
		merged.MySQLConf = shared.MySQLConf
	}
	return merged
}

// DatabaseSize returns the size of the database server's volume for a spec without database.size:
// the sum of the services' sizes, and at least 10Gi.
func DatabaseSize(spec *v1alpha1.OpenStackSpec) resource.Quantity {
	var sum resource.Quantity
	for _, s := range Wanted(spec) {
		if size := s.MySQL(spec).Size; size != nil {
			sum.Add(*size)
		}
	}

	minimum := resource.MustParse("10Gi")
	if sum.Cmp(minimum) < 0 {
		return minimum
	}
	return sum
}

// ServerOptions merges every mysqlConf of spec into the options of the one database server.
func ServerOptions(spec *v1alpha1.OpenStackSpec) (map[string]string, []Fault) {
	merged := serverOptions{values: map[string]string{}, origins: map[string]string{}}
	merged.reserved = reservedServerOptions
	if spec.HighAvailability {
		merged.reserved = slices.Concat(reservedServerOptions, galeraOptions)
	}
	merged.add(serverOptionsPath, spec.Database.MySQLConf)

	if spec.Backup != nil && spec.Backup.MySQLConf != nil {
		merged.add("backup.mysqlConf", spec.Backup.MySQLConf)
	} else {
		for _, s := range Wanted(spec) {
			merged.add(s.Name+".mysql.mysqlConf", s.MySQL(spec).MySQLConf)
		}
	}
	return merged.values, merged.faults
}

type serverOptions struct {
	values map[string]string
	// origins has the path in the spec that each value came from.
	origins  map[string]string
	reserved []string
	faults   []Fault
}

// add keeps the first value of an option. Another value is a fault, unless database.mysqlConf decides.
func (o *serverOptions) add(path string, options v1alpha1.Options) {
	for _, key := range slices.Sorted(maps.Keys(options)) {
		name := strings.ToLower(strings.ReplaceAll(key, "-", "_"))
		value := options[key]
		earlier, isSet := o.values[name]

		switch {
		case slices.Contains(o.reserved, name):
			o.faults = append(o.faults, Fault{Path: path + "." + key, Message: "is the controller's to set; remove it"})
		case !isSet:
			o.values[name] = value.String()
			o.origins[name] = path
		case earlier != value.String() && o.origins[name] != serverOptionsPath:
			message := fmt.Sprintf("differs in %s, and the services share one server; set it in %s",
				o.origins[name], serverOptionsPath)
			o.faults = append(o.faults, Fault{Path: path + "." + key, Message: message})
		}
	}
}
