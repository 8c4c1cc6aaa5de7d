package certificate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

// Store holds certificates in memory and, if Folder is set, on the disk: a folder for each subject,
// with a file for each set of inputs.
type Store struct {
	Folder string
	held   []*Certificate
}

// Read takes in the text that Write wrote.
func (s *Store) Read(text string) error {
	text, err := usertext.Decode([]byte(text))
	if err != nil {
		return err
	}
	encoded := []byte(text)
	var stamps []struct {
		Format  string
		Version int
	}
	_ = json.Unmarshal(encoded, &stamps) // they come first, since a later format may give the other fields any type
	for _, stamp := range stamps {
		if stamp.Format == format && stamp.Version > version {
			return fmt.Errorf("it holds a certificate of format %d, and this mpcal-link reads format %d; "+
				"use a newer one, or check again with this one", stamp.Version, version)
		}
	}
	var list []*Certificate
	if json.Unmarshal(encoded, &list) != nil {
		return errors.New("it is not a file that `mpcal-link check --certificates` wrote")
	}
	s.held = append(s.held, list...)
	return nil
}

// Write writes certificates as one JSON list.
func Write(w io.Writer, list []*Certificate) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(list)
}

func (s *Store) folderOf(subject Subject) string {
	return filepath.Join(s.Folder, subject.Kind+"-"+digest(subject)[:16])
}

// Find returns the certificates that vouch for subject.
func (s *Store) Find(subject Subject) []*Certificate {
	found := Store{held: slices.Clone(s.held)}
	if s.Folder != "" {
		entries, _ := os.ReadDir(s.folderOf(subject)) // what cannot be read vouches for nothing
		for _, entry := range entries {
			text, _ := os.ReadFile(filepath.Join(s.folderOf(subject), entry.Name()))
			_ = found.Read(string(text))
		}
	}
	return slices.DeleteFunc(found.held, func(c *Certificate) bool { return !c.vouchesFor(subject) })
}

// WhyVoid says why a certificate that was read, and bears subject's name, does not vouch for it. It is "" if none does bear it.
func (s *Store) WhyVoid(subject Subject) string {
	for _, c := range slices.Backward(s.held) {
		if c == nil || c.Kind != subject.Kind || c.Name != subject.Name || c.vouchesFor(subject) {
			continue
		}
		bare := *c
		bare.Checksum = ""
		switch {
		case c.Checksum != digest(bare):
			return "has been altered"
		case c.Source != subject.Source:
			return "is of another text"
		}
		return "is from another version of mpcal-link"
	}
	return ""
}

// Add keeps a certificate, and returns its file if there is a Folder. A write that is cut short vouches for nothing.
func (s *Store) Add(c *Certificate) (path string, err error) {
	if s.held = append(s.held, c); s.Folder == "" {
		return "", nil
	}
	if err := os.MkdirAll(s.folderOf(c.Subject), 0o777); err != nil {
		return "", err
	}
	file, err := os.Create(filepath.Join(s.folderOf(c.Subject), digest(c.Inputs)[:16]+".json"))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(Write(file, []*Certificate{c}), file.Close())
}
