package resource

import (
	"bytes"
	"os"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func FuzzSnapshot(f *testing.F) {
	sample, err := os.ReadFile("testdata/format1.snapshot")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	s, err := store.Open(f.Context(), f.TempDir(), zerolog.Nop())
	if err != nil {
		f.Fatal(err)
	}
	defer s.Close()
	parts := []Part{{"lazy", WholeForm, NewShared("lazy", 1, value.Int(0))}, {"map", MapForm, NewVariable("map", 1, s.Map("map"), nil)}}
	f.Fuzz(func(t *testing.T, blob []byte) {
		drafts := []draftPart{parts[0].draft(), parts[1].draft()}
		if readParts(t.Context(), bytes.NewReader(blob), drafts) != nil {
			return
		}
		if err := value.Catch(func() { value.Tuple(drafts[0].value(), drafts[1].value()) }); err != nil {
			t.Errorf("it was accepted, and cannot be read: %v", err)
		}
	})
}
