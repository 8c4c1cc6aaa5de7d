package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	Seconds string       `xml:"time,attr"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a suite for each target and a case for each result. What was not shown to hold never passes.
func (r Report) WriteJUnit(w io.Writer) error {
	var file struct {
		XMLName xml.Name      `xml:"testsuites"`
		Suites  []*junitSuite `xml:"testsuite"`
	}
	var suite *junitSuite
	for _, result := range r {
		if suite == nil || suite.Name != result.Target {
			suite = &junitSuite{Name: result.Target}
			file.Suites = append(file.Suites, suite)
		}
		c := junitCase{Name: result.Name(), Class: result.Target, Seconds: fmt.Sprintf("%.3f", result.Seconds)}
		detail := &junitDetail{string(result.Verdict), result.Reason(), result.String()}
		switch {
		case result.Excused:
			c.Skipped, suite.Skipped = &junitDetail{Message: result.summary()}, suite.Skipped+1
		case result.Verdict == search.OK:
			c.Output = result.String()
		case result.Verdict == search.Error:
			c.Error, suite.Errors = detail, suite.Errors+1
		default:
			c.Failure, suite.Failures = detail, suite.Failures+1
		}
		suite.Cases, suite.Tests = append(suite.Cases, c), suite.Tests+1
	}
	text, err := xml.MarshalIndent(file, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}

// Reason says why the verdict is not ok, or is the remark.
func (r *Result) Reason() string {
	if len(r.Problems) == 0 {
		return r.Remark
	}
	return joinNotes(r.Problems)
}

// WriteAnnotations writes GitHub's workflow commands, one for each problem and warning.
func (r Report) WriteAnnotations(w io.Writer) error {
	var b strings.Builder
	for _, result := range r {
		title := result.Name() + ": " + string(result.Verdict)
		for _, warning := range result.Warnings {
			annotate(&b, "warning", result.Name(), warning)
		}
		for _, problem := range result.Problems {
			var trace strings.Builder
			result.writeTrace(&trace)
			problem.Message = strings.TrimSpace(problem.Message + "\n" + trace.String())
			annotate(&b, "error", title, problem)
		}
		if len(result.Problems) == 0 && result.Verdict != search.OK {
			level := "error"
			if result.Excused {
				level = "notice"
			}
			annotate(&b, level, title, Note{Message: result.Remark})
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotate(b *strings.Builder, level, title string, note Note) {
	fmt.Fprintf(b, "::%s ", level)
	if note.File != "" {
		fmt.Fprintf(b, "file=%s,line=%d,col=%d,", escapeProperty.Replace(filepath.ToSlash(note.File)), note.Line, note.Column)
	}
	fmt.Fprintf(b, "title=%s::%s\n", escapeProperty.Replace(printable(title)), escapeMessage.Replace(printable(note.Message)))
}
