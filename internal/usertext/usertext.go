// Package usertext holds what all readers of the files that people write have in common.
package usertext

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agext/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Undecoded stands in decoded text for bytes that were not UTF-8. It is harmless in a comment, and wrong in a string.
const Undecoded = "\uFFFD"

// NotUTF8 is the complaint about a string that holds Undecoded.
const NotUTF8 = "this string has bytes that are not UTF-8; save the file as UTF-8"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Decode returns a file's text with "\n" line ends, whichever way an editor saved it.
func Decode(raw []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	return lineEnds.Replace(string(text)), err
}

// Suggest returns "; did you mean X?" if one of the known names is close to name, or else "".
func Suggest(name string, known []string) string {
	best, limit := "", len(name)/3+1
	for _, candidate := range slices.Sorted(slices.Values(known)) {
		distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(candidate), nil)
		if distance <= limit && distance < len(name) {
			best, limit = candidate, distance-1
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}

// TOMLMessage words a mistake in text. The decoder names only a character's first byte, as Â for a no-break space.
func TOMLMessage(mistake *toml.DecodeError, text string) string {
	message := strings.TrimPrefix(mistake.Error(), "toml: ")
	line, column := mistake.Position()
	if lines := strings.Split(text, "\n"); line <= len(lines) && column <= len(lines[line-1]) {
		rest := lines[line-1][column-1:]
		whole, _ := utf8.DecodeRuneInString(rest)
		return strings.Replace(message, fmt.Sprintf("%#U", rune(rest[0])), fmt.Sprintf("%#U", whole), 1)
	}
	return message
}
