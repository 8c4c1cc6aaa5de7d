package tla

// Rewriter copies expressions and statements in source order, giving each name that they bind a new declaration.
type Rewriter struct {
	// Replace, if set, is offered each expression first. It returns nil to have it copied.
	Replace func(Expr) Expr
	// ReplaceStmt is the same for statements. It must replace those of other packages.
	ReplaceStmt func(Stmt) ([]Stmt, bool)

	renamed map[Decl]Decl
}

// Clone copies e, so that it can stand in a second place.
func Clone(e Expr) Expr { return new(Rewriter).Expr(e) }

// Rename makes the copy use to wherever the original uses from.
func (r *Rewriter) Rename(from, to Decl) {
	if r.renamed == nil {
		r.renamed = map[Decl]Decl{}
	}
	r.renamed[from] = to
}

// Renamed returns what d has become, which is d itself unless the copy has passed its declaration.
func (r *Rewriter) Renamed(d Decl) Decl {
	if to, ok := r.renamed[d]; ok {
		return to
	}
	return d
}

// Bind declares the copy of b.
func (r *Rewriter) Bind(b *Bound) *Bound {
	if b == nil {
		return nil
	}
	fresh := *b
	r.Rename(b, &fresh)
	return &fresh
}

// Exprs copies a list.
func (r *Rewriter) Exprs(list []Expr) []Expr {
	var copies []Expr
	for _, e := range list {
		copies = append(copies, r.Expr(e))
	}
	return copies
}

// Expr copies e, which may be nil.
func (r *Rewriter) Expr(e Expr) Expr {
	if e != nil && r.Replace != nil {
		if replaced := r.Replace(e); replaced != nil {
			return replaced
		}
	}
	switch e := e.(type) {
	case *Apply:
		return Call(e.Span, r.Renamed(e.Op), r.Exprs(e.Args)...)
	case *Operator:
		if def, ok := e.Op.(*Def); ok && def.Lambda {
			r.Defs([]*Def{def})
		}
		return &Operator{e.Span, r.Renamed(e.Op)}
	case *Binder:
		return r.binder(e)
	case *Record:
		c := &Record{Span: e.Span, Set: e.Set}
		for _, f := range e.Fields {
			c.Fields = append(c.Fields, Field{f.Name, r.Expr(f.Value)})
		}
		return c
	case *Except:
		c := &Except{Span: e.Span, Base: r.Expr(e.Base)}
		for _, u := range e.Updates {
			c.Updates = append(c.Updates, r.Update(u))
		}
		return c
	case *Case:
		c := &Case{Span: e.Span}
		for _, arm := range e.Arms {
			c.Arms = append(c.Arms, Arm{r.Expr(arm.Guard), r.Expr(arm.Value)})
		}
		c.Other = r.Expr(e.Other)
		return c
	case *Let:
		return &Let{e.Span, r.Defs(e.Defs), r.Expr(e.Body)}
	case *Step:
		return &Step{e.Span, r.Stmts(e.Body), e.Vars}
	case Composite:
		return e.WithChildren(r.Exprs(e.Children()))
	}
	return e
}

// Update copies u.
func (r *Rewriter) Update(u Update) Update {
	return Update{r.Exprs(u.Path), r.Bind(u.Old), r.Expr(u.Value)}
}

func (r *Rewriter) binder(e *Binder) Expr {
	c := &Binder{Span: e.Span, Kind: e.Kind, Bindings: make([]Binding, len(e.Bindings))}
	for i, b := range e.Bindings {
		c.Bindings[i].Tuple = b.Tuple
		for _, name := range b.Names {
			c.Bindings[i].Names = append(c.Bindings[i].Names, r.Bind(name))
		}
	}
	if e.Kind == Image {
		c.Body = r.Expr(e.Body)
	}
	for i, b := range e.Bindings {
		if i > 0 && b.Set == e.Bindings[i-1].Set {
			// The set in `x, y \in S` is written once, so Replace sees it once.
			c.Bindings[i].Set = Clone(c.Bindings[i-1].Set)
		} else {
			c.Bindings[i].Set = r.Expr(b.Set)
		}
	}
	if e.Kind != Image {
		c.Body = r.Expr(e.Body)
	}
	return c
}

// Defs copies definitions that may use each other.
func (r *Rewriter) Defs(defs []*Def) []*Def {
	copies := make([]*Def, len(defs))
	for i, def := range defs {
		c := *def
		c.Params = nil
		for _, p := range def.Params {
			fresh := *p
			r.Rename(p, &fresh)
			c.Params = append(c.Params, &fresh)
		}
		r.Rename(def, &c)
		copies[i] = &c
	}
	for _, c := range copies {
		c.Body = r.Expr(c.Body)
	}
	Settle(copies...)
	return copies
}

// Stmts copies a list of statements.
func (r *Rewriter) Stmts(body []Stmt) []Stmt {
	var copies []Stmt
	for _, s := range body {
		if r.ReplaceStmt != nil {
			if replaced, ok := r.ReplaceStmt(s); ok {
				copies = append(copies, replaced...)
				continue
			}
		}
		copies = append(copies, r.Stmt(s))
	}
	return copies
}

// Stmt copies s without offering it to ReplaceStmt.
func (r *Rewriter) Stmt(s Stmt) Stmt {
	block := func(b Block) Block { return Block{r.Stmts(b.Body), b.Branch} }
	switch s := s.(type) {
	case *Assign:
		c := &Assign{Span: s.Span}
		for _, t := range s.Targets {
			c.Targets = append(c.Targets, Target{t.Var, r.Update(t.Update)})
		}
		return c
	case *If:
		return &If{s.Span, r.Expr(s.Cond), block(s.Then), block(s.Else)}
	case *Either:
		c := &Either{Span: s.Span}
		for _, arm := range s.Arms {
			c.Arms = append(c.Arms, block(arm))
		}
		return c
	case *With:
		value := r.Expr(s.Value)
		return &With{s.Span, r.Bind(s.Name), s.In, value, r.Stmts(s.Body)}
	case *Await:
		return &Await{s.Span, r.Expr(s.Cond)}
	case *Check:
		return &Check{s.Span, r.Expr(s.Cond), s.Message}
	case *Output:
		return &Output{s.Span, r.Expr(s.Value)}
	case *Temporary:
		return &Temporary{s.Span, r.Bind(s.Name)}
	case *Set:
		return &Set{s.Span, r.Renamed(s.Name).(*Bound), r.Expr(s.Value)}
	case Composite:
		return s.WithChildren(r.Exprs(s.Children()))
	}
	return s
}
