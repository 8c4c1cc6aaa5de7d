// Package look is what the product's web pages share: a style, and a policy that lets them load and run nothing else.
package look

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
)

//go:embed look.css
var shared string

// Assets are a page's one style element and one script element, which it must hold exactly as they are.
type Assets struct {
	Style  template.CSS
	Script template.JS
}

// With adds a page's own style and script to the shared style. Neither may hold a user's text.
func With(style, script string) Assets {
	// A browser drops carriage returns before it takes a digest, and a checkout may have added them.
	plain := strings.NewReplacer("\r\n", "\n")
	return Assets{template.CSS(plain.Replace(shared + style)), template.JS(plain.Replace(script))}
}

// Policy is a Content-Security-Policy that admits the assets alone.
func (a Assets) Policy() string {
	return "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + digest(string(a.Style)) + "; script-src " + digest(string(a.Script))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
