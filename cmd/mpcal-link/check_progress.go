package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressLine keeps one live line at the foot of a terminal. A log gets a line a minute instead.
type progressLine struct {
	mu       sync.Mutex
	file     *os.File
	terminal bool
	showing  bool
	logged   time.Time
}

func newProgressLine(file *os.File) *progressLine {
	return &progressLine{file: file, terminal: term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb", logged: time.Now()}
}

func (p *progressLine) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	switch {
	case line == "":
		p.logged = time.Now()
	case p.terminal:
		// A line that wrapped could not be erased.
		if width, _, err := term.GetSize(int(p.file.Fd())); err == nil && width > 1 {
			line = fmt.Sprintf("%.*s", width-1, line)
		}
		fmt.Fprint(p.file, line)
		p.showing = true
	case time.Since(p.logged) >= time.Minute:
		fmt.Fprintln(p.file, line)
		p.logged = time.Now()
	}
}

func (p *progressLine) erase() {
	if p.showing {
		fmt.Fprint(p.file, "\r\x1b[K")
		p.showing = false
	}
}

// Write puts other output in the live line's place.
func (p *progressLine) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	return p.file.Write(text)
}
