package double

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
)

// Control is the handler through which a test steers a double in another process. It sets the fields
// of Behaviour that are in the request's JSON, if there is any, and answers with the State.
func (d *Datacenter) Control(writer http.ResponseWriter, request *http.Request) {
	var err error
	d.EditBehaviour(func(behaviour *Behaviour) {
		err = json.NewDecoder(request.Body).Decode(behaviour)
	})
	if err != nil && !errors.Is(err, io.EOF) {
		http.Error(writer, err.Error(), http.StatusBadRequest)
		return
	}

	// If this fails, the caller has gone.
	_ = json.NewEncoder(writer).Encode(d.State())
}

// Remote calls the Control handler at address. change is JSON, such as {"Dead": true}.
func Remote(client *http.Client, address, change string) (State, error) {
	return callJSON[State](client, http.MethodPost, address, []byte(change))
}
