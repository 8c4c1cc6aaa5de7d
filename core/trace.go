package core

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/trace"
)

// CheckTrace holds the steps and events that a cluster logged in dir against its specs and contracts.
// An error says that the record cannot be checked, not that it does not fit.
func CheckTrace(ctx context.Context, dir string) (*TraceReport, error) {
	report, err := trace.Check(ctx, dir)
	if err != nil {
		return nil, err
	}
	return &TraceReport{report}, nil
}

// TraceReport is what CheckTrace found.
type TraceReport struct{ report *trace.Report }

// Fits reports whether the specs and contracts allow all that was logged.
func (r *TraceReport) Fits() bool { return r.report.Misfit == nil }

// String counts what was checked, or names the first step that does not fit.
func (r *TraceReport) String() string { return r.report.String() }

// WriteJSON writes the object that trace check --json prints.
func (r *TraceReport) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r.report)
}
