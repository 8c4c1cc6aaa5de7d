// Package internal gathers the TLA+ that the packages under it embed, so that a certificate can name all of it.
package internal

import "embed"

// Library is every text under this folder that a check may read, but for stock/reusable, which a certificate
// counts among the inputs of a module that names it. A test keeps the patterns complete.
//
//go:embed resolve/standard stock/tla */*.tmpl
var Library embed.FS
