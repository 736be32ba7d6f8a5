package hypervisor

import (
	"encoding/xml"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// novaXMLNamespace identifies the metadata that Nova stores in the domain of each server.
const novaXMLNamespace = "http://openstack.org/xmlns/libvirt/nova/1.1"

// novaMetadata is the part of that metadata which is exported.
type novaMetadata struct {
	CreationTime string       `xml:"creationTime"`
	Flavor       novaResource `xml:"flavor"`
	User         novaResource `xml:"owner>user"`
	Project      novaResource `xml:"owner>project"`
}

type novaResource struct {
	Name string `xml:"name,attr"`
	UUID string `xml:"uuid,attr"`
}

// novaMetrics returns libvirtd_domain_seconds, whose labels give the server's flavor and owner. It
// returns nothing for metadata that it cannot parse.
func novaMetrics(uuid, metadataXML string, now time.Time) []prometheus.Metric {
	var metadata novaMetadata
	if err := xml.Unmarshal([]byte(metadataXML), &metadata); err != nil {
		return nil
	}
	created, err := time.Parse(time.DateTime, metadata.CreationTime)
	if err != nil {
		return nil
	}

	labels := prometheus.Labels{
		"uuid":          uuid,
		"instance_type": metadata.Flavor.Name,
		"user_id":       metadata.User.UUID,
		"project_id":    metadata.Project.UUID,
	}
	const help = "How long ago Nova defined the domain."
	age := now.Sub(created).Seconds()
	return []prometheus.Metric{newMetric("domain_seconds", help, prometheus.CounterValue, age, labels)}
}
