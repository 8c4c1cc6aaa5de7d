package main

import "testing"

func TestVetAndTranslate(t *testing.T) { runScripts(t, "language") }
