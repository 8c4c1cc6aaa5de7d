package bench

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
)

// WriteJSON prints the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// Save writes the tables, the JSON and the charts into a folder that exists.
func (r *Report) Save(dir string) error {
	files := map[string]func(io.Writer) error{"results.txt": r.WriteText, "results.json": r.WriteJSON}
	for name, chart := range r.charts() {
		files[name+".svg"] = chart.WriteSVG
	}
	for name, write := range files {
		var content bytes.Buffer
		if err := write(&content); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, name), content.Bytes(), 0o666); err != nil {
			return err
		}
	}
	return nil
}
