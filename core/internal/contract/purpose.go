package contract

import (
	"regexp"
	"strings"
)

var openingSentence = regexp.MustCompile(`^.*\n\(\*((?:[^.*]|\*\)\s*\(\*)*\.)\s`)

// Purpose returns the first sentence of the comment that starts on the contract's second line, or "".
func (c *Contract) Purpose() string {
	found := openingSentence.FindStringSubmatch(c.Spec.Files[0].Text)
	if found == nil {
		return ""
	}
	return strings.Join(strings.Fields(strings.NewReplacer("(*", "", "*)", "").Replace(found[1])), " ")
}
