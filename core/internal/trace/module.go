package trace

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// module is a spec, and what its nodes share.
type module struct {
	*wiring.Module
	name      string
	sources   string // their digest
	cluster   uint64
	count     int
	resources map[string]*wiring.Resource

	ports     map[string]*port
	routes    map[routeKey]*route
	snapshots map[uint64]value.Value // contents, by the hash of their handle

	starts, steps, messages int
}

func loadModule(dir, name string, recording pluginv1.Recording) (*module, error) {
	sources, err := record.ReadSpec(dir)
	if err != nil {
		return nil, fmt.Errorf("the record has no spec of %s: %w", name, err)
	}
	wired, err := wiring.Load(record.SpecDir(dir))
	if err != nil {
		return nil, err
	}
	m := &module{Module: wired, name: name, sources: record.Digest(sources), cluster: recording.Cluster, count: recording.Nodes,
		resources: map[string]*wiring.Resource{}, ports: map[string]*port{}, routes: map[routeKey]*route{}, snapshots: map[uint64]value.Value{}}
	for _, r := range m.Resources {
		if m.resources[r.Name] = r; r.Kind == stock.Port {
			m.ports[r.Name] = newPort(r)
		}
	}
	return m, nil
}

func (m *module) nodeSet() value.Value {
	return value.SortedSet(value.Elements(value.Interval(1, int64(m.count))))
}

// evaluator gives the constants the values that they had in one life.
func (m *module) evaluator(settings []record.Named) *eval.Direct {
	overrides := map[eval.Overridden]eval.Override{}
	for decl, constant := range m.Constants {
		var o eval.Override
		switch constant.Origin {
		case wiring.NodeSet:
			o.Value = m.nodeSet()
		case wiring.NodeCount:
			o.Value = value.Int(int64(m.count))
		case wiring.ClusterID:
			o.Value = value.Int(int64(m.cluster))
		case wiring.Setting:
			o.Value = find(settings, decl.String(), constant.Value)
		case wiring.ModelValue:
			o.Value = value.Model(decl.String())
		case wiring.Expression:
			o.Decl = &tla.Def{Span: constant.Expr.Extent(), Name: decl.String(), Body: constant.Expr}
		case wiring.Operator:
			o.Decl = constant.Def
		}
		overrides[eval.Overridden{Decl: decl}] = o
	}
	return eval.NewDirect(m.Spec.Variables, overrides)
}

func find(list []record.Named, name string, otherwise value.Value) value.Value {
	for _, item := range list {
		if item.Name == name {
			return item.Value
		}
	}
	return otherwise
}
