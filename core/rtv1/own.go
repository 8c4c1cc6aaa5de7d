package rtv1

import (
	"context"
	"errors"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/internal/driver"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// Open fits the function that opens a hand-written resource to a Binding.
func Open(open func(context.Context, core.Site) (core.Resource, error)) func(context.Context, driver.Site) (resource.Foreign, error) {
	return func(ctx context.Context, site driver.Site) (resource.Foreign, error) {
		own, err := open(ctx, core.Site(site))
		if own == nil && err == nil {
			err = errors.New("its function returned neither a resource nor an error")
		}
		return foreign{own}, err
	}
}

type foreign struct{ core.Resource }

func public(values []Value) (converted []core.Value) {
	for _, v := range values {
		converted = append(converted, core.Value(v))
	}
	return converted
}

func (f foreign) Read(at []Value) (Value, error) {
	v, err := f.Resource.Read(public(at))
	return Value(v), err
}

func (f foreign) Write(at []Value, v Value) error { return f.Resource.Write(public(at), core.Value(v)) }
