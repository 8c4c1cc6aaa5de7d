---- MODULE Modular ----
EXTENDS Naturals
CONSTANT Modulus
Plus(a, b) == (a + b) % Modulus
====
