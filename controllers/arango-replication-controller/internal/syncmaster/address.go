package syncmaster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// These limit what a server can put into the status of a resource.
const (
	maxAddresses     = 16
	maxAddressLength = 512
)

// NormalizeURL reduces a URL to its scheme, host and port, so that URLs can be compared as text.
// The text of the error continues a sentence that begins with the name of the field.
func NormalizeURL(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.User != nil {
		return "", errors.New("must be a URL of the form https://host:port")
	}
	return "https://" + strings.ToLower(parsed.Host), nil
}

// Overlap reports whether two lists of normalized URLs have one in common, which means that they
// lead to the same datacenter.
func Overlap(a, b []string) bool {
	for _, address := range a {
		if slices.Contains(b, address) {
			return true
		}
	}
	return false
}

// Union returns the URLs of all lists, sorted and without duplicates.
func Union(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Addresses is a list of URLs in a server's reply. Decoding normalizes and sorts them.
type Addresses []string

// UnmarshalJSON implements json.Unmarshaler.
func (a *Addresses) UnmarshalJSON(data []byte) error {
	var addresses []string
	if err := json.Unmarshal(data, &addresses); err != nil {
		return fmt.Errorf("decoding a list of URLs: %w", err)
	}

	for i, address := range addresses {
		normalized, err := NormalizeURL(address)
		if err != nil {
			// Dropping the entry would make a destination that has a source look as if it had none.
			normalized = "an address that is not https"
		}
		if len(normalized) > maxAddressLength {
			normalized = normalized[:maxAddressLength]
		}
		addresses[i] = normalized
	}

	addresses = Union(addresses)
	if len(addresses) > maxAddresses {
		addresses = addresses[:maxAddresses]
	}
	*a = addresses
	return nil
}
