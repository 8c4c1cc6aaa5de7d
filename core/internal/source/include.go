package source

import "errors"

// Include records the mistakes in err, which came from reading another file.
func (e *Errors) Include(err error) {
	if many, ok := errors.AsType[Errors](err); ok {
		*e = append(*e, many...)
	} else if one, ok := errors.AsType[*Error](err); ok {
		*e = append(*e, one)
	} else {
		e.Add(Pos{}, "%v", err)
	}
}
