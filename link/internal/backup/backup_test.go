package backup

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

var header = Header{Composition: "a+b+c+d", Cluster: 1<<63 - 1, Saved: time.Unix(1e9, 0).UTC(), Modules: []Module{{"b", 1, 7}, {"d", 2, 0}}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writer(first, second string) func(io.Writer) error {
	return func(w io.Writer) error {
		return Write(w, header, []io.Reader{strings.NewReader(first), strings.NewReader(second)})
	}
}

func TestEachModuleGetsItsOwnDataBack(t *testing.T) {
	want := []string{strings.Repeat("large", maxFrame/2), ""}
	var file bytes.Buffer
	must(t, writer(want[0], want[1])(&file))
	var got []string
	summary, err := Read(&file, func(_ Module, r io.Reader) error {
		data, err := io.ReadAll(r)
		got = append(got, string(data))
		return err
	})
	if must(t, err); !slices.Equal(got, want) || !reflect.DeepEqual(summary.Header, header) {
		t.Errorf("got %+v and %.20q", summary.Header, got)
	}
}

func TestEveryCutAndEveryFlippedBitIsRefused(t *testing.T) {
	var file bytes.Buffer
	must(t, writer("some", "data")(&file))
	whole := file.Bytes()
	for i := range whole {
		if _, err := Read(bytes.NewReader(whole[:i]), nil); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("the first %d bytes: %v", i, err)
		}
		for bit := range 8 {
			damaged := slices.Clone(whole)
			damaged[i] ^= 1 << bit
			if _, err := Read(bytes.NewReader(damaged), nil); err == nil {
				t.Errorf("bit %d of byte %d may be flipped", bit, i)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	var file bytes.Buffer
	if err := writer("some", "data")(&file); err != nil {
		f.Fatal(err)
	}
	f.Add(file.Bytes()[:file.Len()-sha256.Size])
	f.Fuzz(func(t *testing.T, unsealed []byte) {
		hash := sha256.Sum256(unsealed) // which no mutation would hit on
		modules, total := 0, int64(0)
		summary, err := Read(bytes.NewReader(slices.Concat(unsealed, hash[:])), func(_ Module, r io.Reader) error {
			size, err := io.Copy(io.Discard, r)
			modules, total = modules+1, total+size
			return err
		})
		if err == nil && (modules != len(summary.Modules) || total >= int64(len(unsealed)) || summary.Hash != hash) {
			t.Errorf("%d bytes of %d modules came from %+v", total, modules, summary)
		}
	})
}

func TestOnlyAWholeBackupReplacesAFileAndOnlyABackupIsReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "saved")
	save := func(writes ...func(io.Writer) error) error {
		draft, err := NewDraft(path)
		if err != nil {
			return err
		}
		defer draft.Close()
		for _, write := range writes {
			if _, err = draft.Fill(write); err == nil {
				return draft.Keep()
			}
		}
		return err
	}
	cut := func(w io.Writer) error {
		return Write(w, header, []io.Reader{strings.NewReader(strings.Repeat("x", 999))})
	}
	must(t, save(cut, writer("first", "")))
	first, err := ReadFile(path, nil)
	must(t, err)

	if save(cut) == nil || save(func(io.Writer) error { return errors.ErrUnsupported }) == nil {
		t.Error("a failed save was kept")
	}
	kept, err := ReadFile(path, nil)
	if entries, _ := os.ReadDir(dir); err != nil || kept.Hash != first.Hash || len(entries) != 1 {
		t.Errorf("failed saves left %v (%v)", entries, err)
	}
	must(t, save(writer("second", "")))
	if second, err := ReadFile(path, nil); err != nil || second.Hash == first.Hash {
		t.Errorf("the backup was not replaced (%v)", err)
	}

	must(t, os.WriteFile(path, []byte("notes"), 0o600))
	err = save(writer("third", ""))
	if text, _ := os.ReadFile(path); err == nil || string(text) != "notes" {
		t.Errorf("another file now holds %q (%v)", text, err)
	}
}
