---- MODULE Unicode ----
\* expect: ok 5
\* config: INVARIANT Typed PROPERTY Fills
EXTENDS Naturals
(* --fair algorithm Unicode {
  variables seen = {}, f = [i ∈ 1‥2 ↦ ⟨i⟩];
  { add: while (∃ i ∈ 1‥2 : i ∉ seen) { with (i ∈ 1‥2) { await ¬(i ∈ seen) ∧ f[i] ≠ ⟨⟩; seen ≔ seen ∪ {i} } } }
} *)
Typed ≜ ∧ seen ⊆ Nat
        ∧ ∀ i ∈ seen : i ≤ 2
Fills ≜ ◇□(seen = {1, 2})
====
