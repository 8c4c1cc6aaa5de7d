package main

import "testing"

func TestModules(t *testing.T) { runScripts(t, "modules") }
