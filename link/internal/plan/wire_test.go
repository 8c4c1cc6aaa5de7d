package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// planOf reads modules written as "name port<Required port>Provided". A contract in lower case has no text.
func planOf(modules []string) *Plan {
	var p Plan
	for _, module := range modules {
		words := strings.Fields(module)
		description := &pluginv1.Description{Name: words[0]}
		for _, word := range words[1:] {
			at := strings.IndexAny(word, "<>")
			port := &pluginv1.Port{Name: word[:at], Provides: word[at] == '>', Contract: word[at+1:], Version: 1}
			if port.Contract != strings.ToLower(port.Contract) {
				port.Files = map[string]string{port.Contract + ".tla": "text"}
			}
			description.Ports = append(description.Ports, port)
		}
		p.Modules = append(p.Modules, Module{Description: description})
	}
	return &p
}

func TestWiring(t *testing.T) {
	const twoStages = "z o>A, x i<A o>A, y i<A o>A, a i<A"
	var many string
	for i := range 12 {
		many += fmt.Sprintf(" p%d#A", i)
	}
	for _, c := range []struct{ modules, links, want string }{
		{"z o>A, m i<A o>A, a i<A", "", "z+m+a: m.o=a.i z.o=m.i"},
		{"z o>A, a i<B", "", "z+a: z.o=a.i"},
		{"z o>A, m i<A o>B, a i<A", "", "z+m+a: m.o=a.i z.o=m.i"},
		{"p o>A, q o>B, hub x<C y<A", "", "p+q+hub: p.o=hub.y q.o=hub.x"},
		{"p o>A, q o>B, hub x<B y<A", "hub.x=p.o", "p+q+hub: p.o=hub.x q.o=hub.y"},
		{"z o>A, x i<A o>B, y i<B o>A, a i<A", "", "z+x+y+a: x.o=y.i y.o=a.i z.o=x.i"},
		{twoStages, "", "can be wired in more than one way; choose with --link x.o=a.i or --link y.o=a.i"},
		{twoStages, "x.o=a.i", "z+y+x+a: x.o=a.i y.o=x.i z.o=y.i"},
		{twoStages, "y.o=a.i a.i=y.o", "z+x+y+a: x.o=y.i y.o=a.i z.o=x.i"},
		{twoStages, "z.o=a.i", "in a cycle (x.o=y.i, y.o=x.i)"},
		{"x i<A o>B t>C, y i<B o>A, a i<C", "", "in a cycle (x.o=y.i, y.o=x.i)"},
		{"p o>A, q o>B, hub x<C y<D", "", "choose with --link p.o=hub.x or --link q.o=hub.x"},
		{"z o>A, m i<A o>A", "", "cannot link m.o: it provides A, and no other module requires it"},
		{"z o>A, a i<A, b i<A", "", "both a.i and b.i fit; a port has one partner"},
		{"z o>A, a i<A, b i<A", "z.o=a.i", "cannot link b.i: it requires A, and no other module provides it (z.o provides A, but --link takes it)"},
		{"z o>A, a i<b", "", "no other module provides it (z.o provides A)"},
		{"z o>A, a i<b", "z.o=a.i", "needs the text of both"},
		{"x i<A" + strings.ReplaceAll(many, "#", ">") + ", y o>A" + strings.ReplaceAll(many, "#", "<"), "", "too many ways"},
		{twoStages, "z.o", "--link z.o: want module.port=module.port; the ports are a.i, x.i, x.o, y.i, y.o, z.o"},
		{twoStages, "z.o=a.in", `there is no port "a.in"`},
		{twoStages, "z.o=x.o", "one must provide and the other require"},
		{twoStages, "x.o=x.i", "both are ports of x"},
		{twoStages, "z.o=x.i z.o=y.i", "there is --link z.o=x.i too"},
	} {
		modules := strings.Split(c.modules, ",")
		for range 2 {
			p := planOf(modules)
			got := fmt.Sprint(p.wire(strings.Fields(c.links)))
			if len(p.Links) > 0 {
				got = p.Name() + ": " + strings.Join(p.LinkNames(), " ")
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("%q with %q\ngot  %s\nwant %s", modules, c.links, got, c.want)
			}
			slices.Reverse(modules)
		}
	}
}
