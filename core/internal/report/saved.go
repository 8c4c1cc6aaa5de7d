package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

const (
	savedFormat  = "mpcal-link counterexample"
	savedVersion = 1
)

// saved is the file of a counterexample. Replay reads only the variables and the loop, so moving code does not spoil it.
type saved struct {
	Format   string         `json:"format"`
	Version  int            `json:"version"`
	Verdict  search.Verdict `json:"verdict"`
	Property string         `json:"property,omitempty"`
	Config   string         `json:"config"`
	Trace    []State        `json:"trace"`
	Loop     *Loop          `json:"loop,omitempty"`
}

// Counterexample returns the first result that has a trace, or nil.
func (r Report) Counterexample() *Result {
	if i := slices.IndexFunc(r, func(result *Result) bool { return len(result.Trace) > 0 }); i >= 0 {
		return r[i]
	}
	return nil
}

// Save writes the result's trace for ReadScript.
func (r *Result) Save(w io.Writer) error {
	return writeJSON(w, saved{savedFormat, savedVersion, r.Verdict, r.Property, r.Config, r.Trace, r.Loop})
}

// ReadScript reads a saved counterexample.
func ReadScript(path string) (search.Script, error) {
	text, err := source.ReadOutput(path)
	if err != nil {
		return search.Script{}, err
	}
	var file saved
	if err = json.Unmarshal([]byte(text), &file); err != nil {
		err = fmt.Errorf("not a counterexample written by --save: %w", err)
	} else {
		err = file.validate()
	}
	if err != nil {
		return search.Script{}, fmt.Errorf("%s: %w", path, err)
	}
	script := search.Script{Loop: -1}
	for _, state := range file.Trace {
		script.States = append(script.States, state.Variables)
	}
	if file.Loop != nil {
		script.Loop = file.Loop.To
	}
	return script, nil
}

func (s *saved) validate() error {
	switch {
	case s.Format != savedFormat:
		return errors.New("not a counterexample written by --save")
	case s.Version != savedVersion:
		return fmt.Errorf("the counterexample has version %d, and this mpcal-link reads version %d", s.Version, savedVersion)
	case s.Property == partialDeadlock:
		return errors.New("a partial deadlock cannot be replayed, since no one behaviour shows it; check with --partial-deadlock")
	case len(s.Trace) == 0:
		return errors.New("the counterexample has no states")
	case s.Loop != nil && (s.Loop.To < 0 || s.Loop.To >= len(s.Trace)):
		return fmt.Errorf("the counterexample loops to index %d, but has %s", s.Loop.To, Count(uint64(len(s.Trace)), "state"))
	}
	if i := slices.IndexFunc(s.Trace, func(state State) bool { return len(state.Variables) == 0 }); i >= 0 {
		return fmt.Errorf("state %d of the counterexample has no variables", i+1)
	}
	return nil
}
