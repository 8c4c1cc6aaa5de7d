package tla

// Node is an Expr or a Stmt.
type Node = Expr

// Composite is a node declared by another package, which lists its own children.
type Composite interface {
	Children() []Node
	WithChildren([]Node) Node // a copy with other children
}

// Walk calls visit on n and, if that returns true, on everything below it in source order.
// It enters the definitions of a Let and a LAMBDA, but does not follow names to their definitions.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, child := range children(n) {
		Walk(child, visit)
	}
}

// WalkAll walks each statement of a list.
func WalkAll(body []Stmt, visit func(Node) bool) {
	for _, s := range body {
		Walk(s, visit)
	}
}

func children(n Node) (list []Node) {
	block := func(body []Stmt) {
		for _, s := range body {
			list = append(list, s)
		}
	}
	switch n := n.(type) {
	case *Apply:
		return n.Args
	case *Operator:
		if def, ok := n.Op.(*Def); ok && def.Lambda {
			return []Node{def.Body}
		}
	case *Binder:
		for _, b := range n.Bindings {
			list = append(list, b.Set)
		}
		return append(list, n.Body)
	case *Record:
		for _, f := range n.Fields {
			list = append(list, f.Value)
		}
	case *Except:
		list = append(list, n.Base)
		for _, u := range n.Updates {
			list = append(append(list, u.Path...), u.Value)
		}
	case *Case:
		for _, arm := range n.Arms {
			list = append(list, arm.Guard, arm.Value)
		}
		return append(list, n.Other)
	case *Let:
		for _, def := range n.Defs {
			list = append(list, def.Body)
		}
		return append(list, n.Body)
	case *Step:
		block(n.Body)
	case *Assign:
		for _, t := range n.Targets {
			list = append(append(list, t.Path...), t.Value)
		}
	case *If:
		list = append(list, n.Cond)
		block(n.Then.Body)
		block(n.Else.Body)
	case *Either:
		for _, arm := range n.Arms {
			block(arm.Body)
		}
	case *With:
		list = append(list, n.Value)
		block(n.Body)
	case *Await:
		return []Node{n.Cond}
	case *Check:
		return []Node{n.Cond}
	case *Output:
		return []Node{n.Value}
	case *Set:
		return []Node{n.Value}
	case Composite:
		return n.Children()
	}
	return list
}

// Uses reports whether n, or anything that Walk finds below it, applies one of the names that wanted accepts.
func Uses(n Node, wanted func(Decl) bool) bool {
	found := false
	Walk(n, func(n Node) bool {
		if d := NameOf(n); d != nil && wanted(d) {
			found = true
		}
		return !found
	})
	return found
}

// NameOf returns the declaration that n itself names, or nil.
func NameOf(n Node) Decl {
	switch n := n.(type) {
	case *Apply:
		return n.Op
	case *Operator:
		return n.Op
	case *Current:
		return n.Var
	}
	return nil
}
