package backup

import (
	"encoding/json"
	"strings"
)

// maxReportedError keeps a report well within the limit on a termination message.
const maxReportedError = 400

// Report describes a backup that succeeded. The Job's pod passes it to the controller as its
// termination message.
type Report struct {
	// Encrypted is true if the dump is encrypted.
	Encrypted bool `json:"encrypted,omitempty"`
	// NotReadBack is true if the access key may not read, so that only the server checked the upload.
	NotReadBack bool `json:"notReadBack,omitempty"`
	// NotPruned is the error that kept old backups from being deleted, if there was one.
	NotPruned string `json:"notPruned,omitempty"`
}

// Encode returns the report as JSON that fits in a termination message.
func (r Report) Encode() string {
	if len(r.NotPruned) > maxReportedError {
		r.NotPruned = r.NotPruned[:maxReportedError]
	}
	// The cut may have split a character.
	r.NotPruned = strings.ToValidUTF8(r.NotPruned, "")

	// Booleans and a string always encode.
	encoded, _ := json.Marshal(r)
	return string(encoded)
}

// ParseReport is the reverse of [Report.Encode]. It returns an empty report for any other message,
// such as that of an older image.
func ParseReport(message string) Report {
	var report Report
	if err := json.Unmarshal([]byte(message), &report); err != nil {
		return Report{}
	}
	return report
}
