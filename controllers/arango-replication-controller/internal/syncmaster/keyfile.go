package syncmaster

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"strings"
)

// minSecretLineLength keeps the short last line of a key from matching ordinary words.
const minSecretLineLength = 16

// Keyfile is ArangoDB's word for a certificate and its private key in one PEM file.
type Keyfile struct {
	// Certificate holds the client certificate, followed by the rest of its chain.
	Certificate string
	Key         string

	keyPair tls.Certificate
}

// ParseKeyfile reads certificates and a private key, in any order. It uses the first key.
// The text of the error continues a sentence that begins with where the keyfile came from.
func ParseKeyfile(text []byte) (*Keyfile, error) {
	var certificates, keys []string
	for _, block := range pemBlocks(text) {
		encoded := string(pem.EncodeToMemory(block))
		switch {
		case block.Type == "CERTIFICATE":
			certificates = append(certificates, encoded)
		case strings.HasSuffix(block.Type, "PRIVATE KEY"):
			keys = append(keys, encoded)
		}
	}
	if len(certificates) == 0 {
		return nil, errors.New("holds no PEM certificate")
	}
	if len(keys) == 0 {
		return nil, errors.New("holds no PEM private key")
	}

	// TLS needs the key's own certificate first, so try each one in that place.
	key := keys[0]
	for i, leaf := range certificates {
		chain := leaf + strings.Join(certificates[:i], "") + strings.Join(certificates[i+1:], "")
		keyPair, err := tls.X509KeyPair([]byte(chain), []byte(key))
		if err == nil {
			return &Keyfile{Certificate: chain, Key: key, keyPair: keyPair}, nil
		}
	}
	return nil, errors.New("holds a private key that is encrypted, damaged, or of none of its certificates")
}

// secretLines returns the lines of the private key that must not appear in an error.
func (k *Keyfile) secretLines() []string {
	var lines []string
	for line := range strings.Lines(k.Key) {
		line = strings.TrimSpace(line)
		if len(line) >= minSecretLineLength && !strings.HasPrefix(line, "-") {
			lines = append(lines, line)
		}
	}
	return lines
}

// ParseCA returns the certificates in text. It drops everything else, so that a private key that
// was stored beside them is never sent to a server.
func ParseCA(text []byte) ([]byte, error) {
	var certificates []byte
	for _, block := range pemBlocks(text) {
		if block.Type == "CERTIFICATE" {
			certificates = append(certificates, pem.EncodeToMemory(block)...)
		}
	}

	usable := x509.NewCertPool().AppendCertsFromPEM(certificates)
	if !usable {
		return nil, errors.New("holds no PEM certificate")
	}
	return certificates, nil
}

func pemBlocks(text []byte) []*pem.Block {
	// Concatenating files can leave a byte-order mark, or no line break, before a block.
	repair := strings.NewReplacer("\uFEFF", "", "----------BEGIN", "-----\n-----BEGIN")
	rest := []byte(repair.Replace(string(text)))

	var blocks []*pem.Block
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return blocks
		}
		blocks = append(blocks, block)
	}
}
