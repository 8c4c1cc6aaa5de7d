package certificate

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

func TestAReusableSpecIsAnInputOnlyOfAModuleThatNamesIt(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "dial")
	err := os.CopyFS(folder, fstest.MapFS{"module.toml": {}, "models/Model.tla": {Data: []byte("EXTENDS TemporalPatterns")}})
	if err != nil {
		t.Fatal(err)
	}
	inputs, err := ModuleInputs(folder, nil)
	if err != nil || len(inputs) != 3 || inputs["builtin/TemporalPatterns.tla"] != hashText(stock.Reusable()["TemporalPatterns"]) {
		t.Errorf("the inputs are %v: %v", inputs, err)
	}
}
