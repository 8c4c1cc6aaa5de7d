package main

import "testing"

func TestBuild(t *testing.T) { runScripts(t, "build") }

func TestCheckModule(t *testing.T) { runScripts(t, "module") }
