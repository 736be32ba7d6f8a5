package settings

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// IdentityOf returns what the agent at an IP address shows to prove that its pod is the cluster's.
// It is no secret, being of no use at any other address.
func (s Settings) IdentityOf(ip string) string {
	mac := hmac.New(sha256.New, []byte(s.SystemPassword))
	mac.Write([]byte("identity of " + ip))
	return hex.EncodeToString(mac.Sum(nil))
}
