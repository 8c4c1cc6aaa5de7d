package syntax

import "strings"

// precedence is an operator's range. Two operators whose ranges overlap need parentheses between them,
// unless they are the same and it associates.
type precedence struct {
	low, high  int
	associates bool
}

var infix = table(map[string]precedence{
	`=>`:          {1, 1, false},
	`<=> ~> -+->`: {2, 2, false},
	`/\ \/`:       {3, 3, true},
	`= # < > <= >= \in \notin \subseteq \subset \supset \supseteq -| |- |= =| ::= := \approx \asymp \cong \doteq ` +
		`\gg \ll \prec \preceq \propto \sim \simeq \sqsubset \sqsubseteq \sqsupset \sqsupseteq \succ \succeq`: {5, 5, false},
	`\cdot`:                           {5, 14, true},
	`@@`:                              {6, 6, true},
	`:> <:`:                           {7, 7, false},
	`\`:                               {8, 8, false},
	`\cup \cap`:                       {8, 8, true},
	`.. ...`:                          {9, 9, false},
	`!!`:                              {9, 13, false},
	`## $ $$ ?? \sqcap \sqcup \uplus`: {9, 13, true},
	`\wr`:                             {9, 14, false},
	`+ ++ \oplus`:                     {10, 10, true},
	`%`:                               {10, 11, false},
	`%% | ||`:                         {10, 11, true},
	`\X`:                              {10, 13, true},
	`- -- \ominus`:                    {11, 11, true},
	`/ // \div \oslash`:               {13, 13, false},
	`* ** & && \o \odot \otimes \bigcirc \bullet \star`: {13, 13, true},
	`^ ^^`: {14, 14, false},
})

var prefix = table(map[string]precedence{
	`~`:                       {4, 4, false},
	`[] <> ENABLED UNCHANGED`: {4, 15, false},
	`SUBSET UNION DOMAIN`:     {10, 13, false},
	`-.`:                      {12, 12, false},
})

var postfix = table(map[string]bool{`' ^+ ^* ^#`: true})

var keywords = table(map[string]bool{
	`ASSUME AXIOM BY CASE CHOOSE CONSTANT DEF DOMAIN ELSE ENABLED EXCEPT EXTENDS FALSE HIDE IF IN INSTANCE LAMBDA LET ` +
		`LOCAL MODULE OBVIOUS OMITTED ONLY OTHER PROOF PROVE QED RECURSIVE SUBSET THEN THEOREM TRUE UNCHANGED UNION USE ` +
		`VARIABLE WITH`: true,
})

// synonyms gives the one spelling that the parser sees.
var synonyms = table(map[string]string{
	`ASSUMPTION`: `ASSUME`, `CONSTANTS`: `CONSTANT`, `VARIABLES`: `VARIABLE`, `DEFS`: `DEF`,
	`LEMMA PROPOSITION COROLLARY`: `THEOREM`, `ℕ`: `Nat`, `ℤ`: `Int`, `ℝ`: `Real`,

	`\land ∧`: `/\`, `\lor ∨`: `\/`, `\lnot \neg ¬`: `~`, `⇒ ⟹`: `=>`, `\equiv ≡ ⇔ ⟺`: `<=>`, `↝ ⇝`: `~>`, `⇸ ⥅`: `-+->`,
	`/= ≠`: `#`, `=< \leq ≤`: `<=`, `\geq ≥`: `>=`, `∈`: `\in`, `∉`: `\notin`, `\union ∪`: `\cup`, `\intersect ∩`: `\cap`,
	`⊆`: `\subseteq`, `⊂`: `\subset`, `⊃`: `\supset`, `⊇`: `\supseteq`, `\times ×`: `\X`, `\circ ∘`: `\o`, `÷`: `\div`,
	`(+) ⊕`: `\oplus`, `(-) ⊖`: `\ominus`, `(.) ⊙`: `\odot`, `(/) ⊘`: `\oslash`, `(\X) ⊗`: `\otimes`, `\mod`: `%`,
	`⊣`: `-|`, `⊢`: `|-`, `⊨`: `|=`, `⫤`: `=|`, `⩴`: `::=`, `≔`: `:=`, `≈`: `\approx`, `≍`: `\asymp`, `≅`: `\cong`,
	`≐`: `\doteq`, `≫`: `\gg`, `≪`: `\ll`, `≺`: `\prec`, `⪯ ≼`: `\preceq`, `≻`: `\succ`, `⪰ ≽`: `\succeq`, `∝`: `\propto`,
	`∼`: `\sim`, `≃`: `\simeq`, `⊏`: `\sqsubset`, `⊑`: `\sqsubseteq`, `⊐`: `\sqsupset`, `⊒`: `\sqsupseteq`, `⋅`: `\cdot`,
	`‥`: `..`, `…`: `...`, `‼`: `!!`, `⁇`: `??`, `⊓`: `\sqcap`, `⊔`: `\sqcup`, `⊎`: `\uplus`, `≀`: `\wr`, `‖`: `||`,
	`◯`: `\bigcirc`, `●`: `\bullet`, `⋆`: `\star`, `⁺`: `^+`, `′`: `'`, `□`: `[]`, `◇ ⋄ ◊`: `<>`,
	`≜`: `==`, `←`: `<-`, `→`: `->`, `↦`: `|->`, `∷`: `::`, `⟨ 〈`: `<<`, `⟩ 〉`: `>>`, `⟩_ 〉_`: `>>_`,
	"=\u0338": `#`, "∈\u0338": `\notin`, // ≠ and ∉, decomposed
	`\forall ∀`: `\A`, `\exists ∃`: `\E`, `∀∀`: `\AA`, `∃∃`: `\EE`,
})

// symbols holds every token that is not a word, a number or a string.
var symbols = func() map[string]bool {
	all := table(map[string]bool{`( ) [ ] ]_ { } << >> >>_ , : :: ; . ! @ == <- -> |-> \A \E \AA \EE ~ [] <> -.`: true})
	for symbol := range infix {
		all[symbol] = true
	}
	for symbol := range postfix {
		all[symbol] = true
	}
	for symbol := range synonyms {
		all[symbol] = true
	}
	return all
}()

const longestSymbol = len(`\sqsubseteq`)

// table gives each of the space-separated words of a key an entry of its own.
func table[V any](groups map[string]V) map[string]V {
	entries := map[string]V{}
	for words, v := range groups {
		for word := range strings.FieldsSeq(words) {
			entries[word] = v
		}
	}
	return entries
}

// Fixity says where an operator stands among its arguments.
type Fixity int

// The ways to write an application.
const (
	Named Fixity = iota
	Infix
	Prefix
	Postfix
)

// FixityOf returns how the operator of that name is written, and the range of its precedence.
func FixityOf(name string) (fixity Fixity, low, high int) {
	if p, ok := infix[name]; ok {
		return Infix, p.low, p.high
	}
	if p, ok := prefix[name]; ok {
		return Prefix, p.low, p.high
	}
	if postfix[name] {
		return Postfix, 15, 15
	}
	return Named, 0, 0
}

// Canonical returns the spelling that the tree has for an operator or a name.
func Canonical(name string) string {
	if canonical, ok := synonyms[name]; ok {
		return canonical
	}
	return name
}
