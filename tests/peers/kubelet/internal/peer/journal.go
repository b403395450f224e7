//go:build kubelet

package peer

import (
	"encoding/json"
	"os"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/protoadapt"
)

type journalEntry struct {
	Method  string          `json:"method"`
	Request json.RawMessage `json:"request"`
}

func (d Dir) record(method string, request any) error {
	// DRA's messages come from an older generator, which protojson takes only through an adapter.
	encoded, err := protojson.Marshal(protoadapt.MessageV2Of(request.(protoadapt.MessageV1)))
	if err != nil {
		return err
	}
	// Opened for each call, so that a test can delete the journal to start afresh.
	journal, err := os.OpenFile(d.Path("journal"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer journal.Close()
	return json.NewEncoder(journal).Encode(journalEntry{method, encoded})
}
