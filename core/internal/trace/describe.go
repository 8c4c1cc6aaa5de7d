package trace

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func place(access record.Access) string {
	text := access.Resource
	for _, index := range access.Index {
		text += "[" + index.Brief() + "]"
	}
	return text
}

func shown(read record.Access) string { return read.Value.Brief() + " from " + place(read) }

func did(access record.Access) string {
	switch {
	case access.Write:
		return "writes " + access.Value.Brief() + " to " + place(access)
	case access.Value.Absent():
		return "reads " + place(access)
	}
	return "reads " + shown(access)
}

// contrast names the smallest part in which two values differ, since the whole may be a log.
func contrast(name string, code, spec value.Value) string {
	if code.Kind() == value.KindFunction && spec.Kind() == value.KindFunction {
		for key := range value.All(value.Union(value.Domain(code), value.Domain(spec))) {
			part := name + "[" + key.Brief() + "]"
			if value.IsRecord(code) && value.IsRecord(spec) {
				part = name + "." + key.Text()
			}
			ours, inCode := value.Lookup(code, key)
			theirs, inSpec := value.Lookup(spec, key)
			if !inCode || !inSpec {
				name, code, spec = part, ours, theirs
				break
			} else if !value.Equal(ours, theirs) {
				return contrast(part, ours, theirs)
			}
		}
	}
	return fmt.Sprintf("the code gives %s %s, and the spec %s", name, code.Brief(), spec.Brief())
}
