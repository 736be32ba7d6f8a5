package hypervisor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"
	"github.com/prometheus/client_golang/prometheus"
)

// scrapeTimeout is just under Prometheus's default of 10 seconds.
const scrapeTimeout = 9 * time.Second

const exportedStats = libvirt.DomainStatsState |
	libvirt.DomainStatsCPUTotal |
	libvirt.DomainStatsBalloon |
	libvirt.DomainStatsVCPU |
	libvirt.DomainStatsInterface |
	libvirt.DomainStatsBlock

// readFunc reads metrics over an open connection.
type readFunc func(*libvirt.Libvirt) ([]prometheus.Metric, error)

// scrape connects to libvirt, calls read, and disconnects.
func scrape(ctx context.Context, socket string, read readFunc) ([]prometheus.Metric, error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()

	var dialer net.Dialer
	connection, err := dialer.DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, fmt.Errorf("connecting: %w", err)
	}
	// The client takes no context, but its calls fail once the connection is closed.
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	client := libvirt.NewWithDialer(dialers.NewAlreadyConnected(connection))
	if err := client.ConnectToURI(libvirt.QEMUSystem); err != nil {
		return nil, fmt.Errorf("opening %s: %w", libvirt.QEMUSystem, err)
	}

	metrics, readErr := read(client)
	disconnectErr := client.Disconnect()
	return metrics, errors.Join(readErr, disconnectErr)
}

// readVersions returns the metric libvirtd_info.
func readVersions(client *libvirt.Libvirt) ([]prometheus.Metric, error) {
	driver, err := client.ConnectGetType()
	if err != nil {
		return nil, fmt.Errorf("reading the hypervisor's type: %w", err)
	}
	driverVersion, err := client.ConnectGetVersion()
	if err != nil {
		return nil, fmt.Errorf("reading the hypervisor's version: %w", err)
	}
	libraryVersion, err := client.ConnectGetLibVersion()
	if err != nil {
		return nil, fmt.Errorf("reading libvirt's version: %w", err)
	}

	labels := prometheus.Labels{
		"driver":         driver,
		"driver_version": formatVersion(driverVersion),
		"version":        formatVersion(libraryVersion),
	}
	info := newMetric("info", "The versions of libvirt and of its hypervisor.", prometheus.GaugeValue, 1, labels)
	return []prometheus.Metric{info}, nil
}

// readAll returns the versions, and the metrics of every domain.
func readAll(client *libvirt.Libvirt) ([]prometheus.Metric, error) {
	metrics, err := readVersions(client)
	if err != nil {
		return nil, err
	}

	// Without this flag, one busy domain would hold up the whole scrape.
	const noWait = uint32(libvirt.ConnectGetAllDomainsStatsNowait)
	records, err := client.ConnectGetAllDomainStats(nil, uint32(exportedStats), noWait)
	if err != nil {
		return nil, fmt.Errorf("reading the domains' statistics: %w", err)
	}

	for _, record := range records {
		uuid := formatUUID(record.Dom.UUID)
		metrics = append(metrics, statsMetrics(uuid, record.Params)...)

		// This fails for a domain that Nova did not create.
		metadata, err := client.DomainGetMetadata(
			record.Dom, int32(libvirt.DomainMetadataElement), libvirt.OptString{novaXMLNamespace}, 0)
		if err == nil {
			metrics = append(metrics, novaMetrics(uuid, metadata, time.Now())...)
		}
	}
	return metrics, nil
}

// formatVersion turns 11003000 into 11.3.0.
func formatVersion(version uint64) string {
	major := version / 1_000_000
	minor := version / 1_000 % 1_000
	release := version % 1_000
	return fmt.Sprintf("%d.%d.%d", major, minor, release)
}

func formatUUID(id libvirt.UUID) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
