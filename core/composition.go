package core

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core/internal/check"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Composition is modules and the links between their ports, as the package link has wired them.
// Add puts a module in it, and Join a link.
type Composition = check.Composition

// Describe gives the name, source hash and ports that a plugin built from the module in folder would report.
func Describe(folder string) (*pluginv1.Description, error) { return check.Describe(folder) }

// Admission is what is known of a composition that is about to run.
type Admission struct {
	// Verdict is "ok", or that of the check that failed.
	Verdict string
	// Checked names the modules and then the links that have a certificate, and TestedLinks the links that no check can cover.
	Checked, TestedLinks []string
	// Nodes gives the largest cluster at which each of Checked was searched in full.
	Nodes map[string]int
	// Evidence gives what the certificates of each of Checked say.
	Evidence map[string]Evidence
}

// Evidence sums up the certificates of a module or link, for people to read: the hash of its Source, the Extent of the
// search, what that has Shown, and what a module Assumes.
type Evidence = check.Evidence

// Admit finds a certificate for each plugin and link of a composition, and runs the quick checks of any that has none.
// It looks in options.Certificates and in the texts that it is given, by name, from CheckReport.WriteCertificates.
// It fails if a plugin is stale, or has neither a certificate nor a spec.
func Admit(ctx context.Context, options CheckOptions, composition *Composition, certificates map[string]string) (Admission, error) {
	admission, err := check.Admit(ctx, check.Options(options), composition, certificates)
	return Admission(admission), err
}
