package double

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"time"
)

// messagePath is where a double receives a Message. A real syncmaster has no such path.
const messagePath = "/_double/note"

// Dialer opens a connection.
type Dialer = func(ctx context.Context, network, address string) (net.Conn, error)

// NetworkLink returns a Link that connects to the source over TLS, with the credentials that the
// destination was configured with. So wrong credentials break the replication. dial may be nil.
func NetworkLink(dial Dialer) Link {
	link := &networkLink{dial: dial}
	return link.send
}

// networkLink needs no lock, because a datacenter sends one message at a time.
type networkLink struct {
	dial Dialer
	// client is reused for as long as credentials stay the same, to keep its connection.
	client      *http.Client
	credentials Credentials
}

func (l *networkLink) send(source []string, credentials Credentials, message Message) (Reply, error) {
	if err := l.useCredentials(credentials); err != nil {
		return Reply{}, err
	}
	body, err := json.Marshal(message)
	if err != nil {
		return Reply{}, fmt.Errorf("encoding the message: %w", err)
	}

	var reply Reply
	for _, address := range source {
		reply, err = callJSON[Reply](l.client, http.MethodPut, address+messagePath, body)
		if err == nil {
			break
		}
	}
	return reply, err
}

func (l *networkLink) useCredentials(credentials Credentials) error {
	if l.client != nil && l.credentials == credentials {
		return nil
	}

	certificate, err := tls.X509KeyPair([]byte(credentials.Certificate), []byte(credentials.Key))
	if err != nil {
		return fmt.Errorf("loading the client certificate: %w", err)
	}
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM([]byte(credentials.CA))

	l.credentials = credentials
	l.client = &http.Client{
		Timeout: 2 * time.Second,
		Transport: &http.Transport{
			TLSClientConfig: &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: authorities},
			DialContext:     l.dial,
			IdleConnTimeout: time.Second,
		},
	}
	return nil
}

// callJSON sends body, and decodes the answer as a T.
func callJSON[T any](client *http.Client, method, address string, body []byte) (T, error) {
	var reply T
	request, err := http.NewRequestWithContext(context.Background(), method, address, bytes.NewReader(body))
	if err != nil {
		return reply, fmt.Errorf("building the request: %w", err)
	}

	response, err := client.Do(request)
	if err != nil {
		return reply, fmt.Errorf("calling the double: %w", err)
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return reply, fmt.Errorf("%s answered %s", address, response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return reply, fmt.Errorf("decoding the answer of %s: %w", address, err)
	}
	return reply, nil
}
