package syncmaster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const (
	endpointsPath = "/_api/endpoints"
	syncPath      = "/_api/sync"
	barrierPath   = "/_api/sync/barrier"
)

// Endpoints returns the URLs that the syncmasters advertise.
func (c *Client) Endpoints(ctx context.Context) ([]string, error) {
	var reply struct {
		Endpoints Addresses `json:"endpoints"`
	}
	err := c.do(ctx, call{method: http.MethodGet, path: endpointsPath, decode: decodeInto(&reply)})
	return reply.Endpoints, err
}

// Status returns the state of the replication into this datacenter, and of each shard.
func (c *Client) Status(ctx context.Context) (Status, error) {
	var status Status
	decode := func(body []byte) error {
		var err error
		status, err = parseStatus(body)
		return err
	}
	err := c.do(ctx, call{method: http.MethodGet, path: syncPath + "?details=full", decode: decode})
	return status, err
}

// Outgoing returns this datacenter's entries for the destinations that replicate from it.
func (c *Client) Outgoing(ctx context.Context) ([]Outgoing, error) {
	var reply struct {
		Outgoing []Outgoing `json:"outgoing"`
	}
	err := c.do(ctx, call{method: http.MethodGet, path: syncPath + "?details=short", decode: decodeInto(&reply)})
	return reply.Outgoing, err
}

type configureRequest struct {
	Source         []string          `json:"source"`
	Authentication sourceCredentials `json:"authentication"`
}

type sourceCredentials struct {
	CACertificate     string `json:"caCertificate"`
	ClientCertificate string `json:"clientCertificate"`
	ClientKey         string `json:"clientKey"`
	ClientToken       string `json:"clientToken"`
}

// Configure makes this datacenter replicate from source, which overwrites its data. It connects to
// the source with keyfile and ca.
func (c *Client) Configure(ctx context.Context, source []string, keyfile *Keyfile, ca []byte) error {
	body, err := json.Marshal(configureRequest{
		Source: source,
		Authentication: sourceCredentials{
			CACertificate:     string(ca),
			ClientCertificate: keyfile.Certificate,
			ClientKey:         keyfile.Key,
		},
	})
	if err != nil {
		return fmt.Errorf("encoding the configure request: %w", err)
	}

	return c.do(ctx, call{
		method:  http.MethodPost,
		path:    syncPath,
		body:    body,
		slow:    true,
		secrets: keyfile.secretLines(),
	})
}

// Mode says whether a datacenter accepts writes.
type Mode string

// The modes, as the API spells them.
const (
	Writable Mode = "default"
	ReadOnly Mode = "readonly"
)

// StopRequest says how to stop a replication.
type StopRequest struct {
	// Force finishes the stop even if the source cannot be notified within ForceTimeout.
	Force        bool          `json:"force,omitempty"`
	ForceTimeout time.Duration `json:"force_timeout,omitempty"`
	// SourceMode is the mode in which the source is left, if it can be notified.
	SourceMode Mode `json:"source_server_mode,omitempty"`
}

// Stop begins to stop the replication into this datacenter, and lifts any barrier. It returns once
// the state is Cancelling.
func (c *Client) Stop(ctx context.Context, request StopRequest) error {
	body, err := json.Marshal(request)
	if err != nil {
		return fmt.Errorf("encoding the stop request: %w", err)
	}

	// No field of the reply is needed, but decoding it shows that a syncmaster sent it.
	var reply struct{}
	return c.do(ctx, call{method: http.MethodDelete, path: syncPath, body: body, decode: decodeInto(&reply)})
}

// PlaceBarrier asks this destination to make its source read-only.
func (c *Client) PlaceBarrier(ctx context.Context) error {
	return c.do(ctx, call{method: http.MethodPost, path: barrierPath})
}

// Barrier returns how far this destination has caught up with its read-only source.
func (c *Client) Barrier(ctx context.Context) (Barrier, error) {
	var barrier Barrier
	err := c.do(ctx, call{method: http.MethodGet, path: barrierPath, decode: decodeInto(&barrier)})
	return barrier, err
}

// LiftBarrier asks this destination to make its source writable again.
func (c *Client) LiftBarrier(ctx context.Context) error {
	return c.do(ctx, call{method: http.MethodDelete, path: barrierPath})
}

// ResetShard synchronizes a failed shard from the start.
func (c *Client) ResetShard(ctx context.Context, shard Shard) error {
	path := fmt.Sprintf("%s/database/%s/collection/%s/shard/%d/reset",
		syncPath, url.PathEscape(shard.Database), url.PathEscape(shard.Collection), shard.Index)
	return c.do(ctx, call{method: http.MethodPut, path: path})
}

// RemoveOutgoing removes this source's entry for a destination, and leaves the source in mode.
// If that destination is still replicating, this breaks its replication.
func (c *Client) RemoveOutgoing(ctx context.Context, id string, mode Mode) error {
	path := fmt.Sprintf("%s/outgoing/%s?server_mode=%s", syncPath, url.PathEscape(id), mode)
	return c.do(ctx, call{method: http.MethodDelete, path: path})
}
