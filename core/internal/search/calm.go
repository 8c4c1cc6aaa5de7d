package search

// cutInCalm objects to a constraint that has excluded t, if that is a calm state.
func (c *checker) cutInCalm(t State) *Finding {
	if c.plan.Calm == 0 || len(c.plan.Liveness) == 0 {
		return nil
	}
	switch calm, err := c.Holds(c.plan.Calm, t); {
	case err != nil:
		return failed(err)
	case calm:
		return &Finding{Verdict: Incomplete, Message: "a constraint cuts off the last step, so liveness could hold only because " +
			"the behaviours that break it are missing; let constraints apply only while faulty"}
	}
	return nil
}

// deadEnd looks for a calm state from which no fair behaviour goes on.
func (b *breadthFirst) deadEnd() *Finding {
	if b.temporal == nil || b.temporal.calm == nil {
		return nil
	}
	fair, err := b.graph.Reaching(b.ctx, b.temporal.logic.Cases(b.temporal.fairness))
	if err != nil {
		return cutShort(err)
	}
	for node, edges := range b.graph.Edges {
		if !fair[node] && b.temporal.calm.Holds(b.graph.Letters[edges[0].Letter]) {
			return b.withPath(&Finding{Verdict: Incomplete, Message: "no behaviour goes on from the last state as the model assumes, " +
				"so liveness holds there vacuously; fairness or Progress asks for a step that the model's bounds forbid"}, uint32(node))
		}
	}
	return nil
}
