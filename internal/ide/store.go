package ide

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// store keeps what the page wants back after a reload or a restart: unsaved text, tabs, breakpoints and settings.
// Each value is a file in a folder that is private to the user. The browser's own storage would not do, since it
// belongs to a port, and each start has another.
type store struct{ dir string }

type record struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

const recordSuffix = ".json"

func recordName(key string) string { return digest([]byte(key)) + recordSuffix }

// all returns the values by key. A damaged one is left out.
func (s store) all() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	entries, _ := os.ReadDir(s.dir) // the first put makes the folder, or says why it cannot
	for _, e := range entries {
		if !strings.HasSuffix(e.Name(), recordSuffix) {
			continue
		}
		var r record
		if data, err := os.ReadFile(filepath.Join(s.dir, e.Name())); err == nil && json.Unmarshal(data, &r) == nil {
			values[r.Key] = r.Value
		}
	}
	return values
}

// put sets a value, which is JSON. Null removes it.
func (s store) put(key string, value []byte) error {
	if string(value) == "null" {
		if err := os.Remove(filepath.Join(s.dir, recordName(key))); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	data, err := json.Marshal(record{key, value})
	if err != nil {
		return refusal{http.StatusBadRequest, "it is not JSON"}
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // the file has been synced
	return replace(root, recordName(key), data, nil, nil)
}
