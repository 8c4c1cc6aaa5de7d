package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileThatIsTooLargeIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "Large.tla")
	if err := os.WriteFile(path, make([]byte, maxBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "Large.tla: the file is too large: the limit is 16 MiB") {
		t.Errorf("got %v", err)
	}
	if text, err := ReadOutput(path); err != nil || len(text) != maxBytes+1 {
		t.Errorf("got %d bytes (%v)", len(text), err)
	}
}
