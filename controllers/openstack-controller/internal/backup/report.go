package backup

import (
	"encoding/json"
	"strings"
)

// Report says how a backup that succeeded went. Its pod leaves it as its termination message.
type Report struct {
	// Encrypted says that the dump is.
	Encrypted bool `json:"encrypted,omitempty"`
	// NotReadBack says that the key may not read, so that only the server has checked the upload.
	NotReadBack bool `json:"notReadBack,omitempty"`
	// NotPruned says why old backups stay.
	NotPruned string `json:"notPruned,omitempty"`
}

// Encode returns the report as JSON that fits in a termination message.
func (r Report) Encode() string {
	const maxCause = 400
	r.NotPruned = strings.ToValidUTF8(r.NotPruned[:min(len(r.NotPruned), maxCause)], "")
	// Nothing in it can fail to encode.
	text, _ := json.Marshal(r)
	return string(text)
}

// ParseReport undoes Encode. Any other message has nothing to report.
func ParseReport(message string) (report Report) {
	if err := json.Unmarshal([]byte(message), &report); err != nil {
		return Report{}
	}
	return report
}
