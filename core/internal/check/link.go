package check

import (
	"cmp"
	"maps"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/contractcheck"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/monitor"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// Side is one end of a link.
type Side struct {
	Module, Port, Contract string
	Files                  map[string]string // the contract's text
	Dir                    string            // where that is written, if it is known
}

// Link joins a port that provides to one that requires.
type Link struct{ Provider, Consumer Side }

// end loads a copy of the side's contract for a module.
func (s Side) end(module string) (contractcheck.End, error) {
	dir := cmp.Or(s.Dir, s.Module)
	if text, _ := stock.ContractFile(s.Contract + ".tla"); s.Dir == "" && text == s.Files[s.Contract+".tla"] {
		dir = "builtin"
	}
	c, err := contract.Elsewhere(dir, s.Contract, s.Files)
	return contractcheck.End{Module: module, Contract: c}, err
}

// checkLink checks the fit, if the contracts differ, and then the link of the required one.
func (c *checker) checkLink(provider, consumer Side) {
	name := provider.Module + "+" + consumer.Module
	if provider.Contract != consumer.Contract || !maps.Equal(provider.Files, consumer.Files) {
		if !c.checkEnds("fit of "+name, provider, consumer, provider, contractcheck.Fit) {
			return
		}
	}
	c.checkEnds("link of "+name, provider, consumer, consumer, contractcheck.Link)
}

// checkEnds runs one check, in which the provider keeps the contract of the side provided.
func (c *checker) checkEnds(name string, provider, consumer, provided Side, derive func(_, _ contractcheck.End) (*derived.Model, error)) (passed bool) {
	providing, err := provided.end(provider.Module)
	requiring, otherErr := consumer.end(consumer.Module)
	if err := cmp.Or(err, otherErr); err != nil {
		c.publish(failure(name, "", err))
		return false
	}
	if mistakes := contractcheck.Misshapen(providing, requiring); len(mistakes) > 0 {
		c.publish(&report.Result{Verdict: report.Contract, Target: name, Problems: notes(mistakes)})
		return false
	}
	o := c.run(&report.Result{Target: name}, func(j *job) (err error) {
		if _, err := monitor.New(requiring.Contract, 1); err != nil {
			return err
		}
		if j.Model, err = derive(providing, requiring); err != nil {
			return err
		}
		return c.load(j)
	})
	c.publish(o.Result)
	return o.Passed
}
