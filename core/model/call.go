package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

var errExited = errors.New("a function of the model ended its goroutine, as t.Fatal does; panic instead, which gives a trace")

// call runs the user's code. A panic becomes an error with the user's part of the stack.
func (c *machine[S]) call(what string, pos source.Pos, f func()) (err error) {
	returned := false
	defer func() {
		if cause := recover(); cause != nil {
			err = source.Errorf(pos, "%s panics: %v%s", what, cause, usersFrames())
		} else if !returned {
			c.stop(errExited) // or the search would be awaited for ever
		}
	}()
	f()
	returned = true
	return nil
}

// usersFrames lists the calls between this package and a panic that is being recovered.
func usersFrames() string {
	const skipped = 3 // runtime.Callers, this function, and the deferred one
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	ours := reflect.TypeFor[Report]().PkgPath() + "."
	var text strings.Builder
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, ours) {
			break
		}
		if !strings.HasPrefix(frame.Function, "runtime.") {
			fmt.Fprintf(&text, "\n    %s:%d  %s", shortPath(frame.File), frame.Line, frame.Function)
		}
	}
	return text.String()
}

// caller is where the exported function that calls it was called.
func caller() source.Pos {
	_, file, line, _ := runtime.Caller(2)
	return source.Pos{File: shortPath(file), Line: line, Column: 1}
}

// shortPath leaves out the working folder, which in a test is the package's.
func shortPath(file string) string {
	folder, _ := os.Getwd()
	if short, err := filepath.Rel(folder, file); err == nil && filepath.IsLocal(short) {
		return short
	}
	return file
}
