// Package internal gathers the TLA+ that the packages under it embed, so that a certificate can name all of it.
package internal

import "embed"

// Library is every text under this folder that a check may read. A test keeps the patterns complete.
//
//go:embed resolve/standard stock/tla */*.tmpl
var Library embed.FS
