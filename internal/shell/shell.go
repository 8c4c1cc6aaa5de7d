// Package shell writes the commands that a message offers for pasting.
package shell

import (
	"regexp"
	"strings"
)

var plain = regexp.MustCompile(`^[\w+./:=-]+$`)

// Words joins words so that a POSIX shell reads back the same ones.
func Words(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plain.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
