package link_test

import (
	"strings"
	"testing"
)

func TestHandWrittenModulesRunAsTestedOnly(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down")
	contains(t, c.out(), "tested  up, down, up.out=down.in: hand-written, so tested only")
	equal(t, strings.Contains(c.out(), "\nchecked "), false)

	status := start(t, c.dir, "status", "--json")
	equal(t, status.wait(), 0)
	equal(t, strings.Count(status.out(), `"assurance":"tested-only"`), 2)

	check := start(t, c.dir, "check", puppets("up+down"))
	equal(t, check.wait(), 3)
	contains(t, check.out(), "up: incomplete", "up.out=down.in: incomplete")
}

func TestContractsThatDifferMustBeShownToFit(t *testing.T) {
	t.Parallel()
	run := start(t, t.TempDir(), "compose", puppets("other+down"), "--port=0")
	equal(t, run.wait(), 2)
	contains(t, run.log(), "Wire.cfg", "or pass --unchecked")
}

func TestDataFolderAdmitsOnlyItsOwnWiring(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	compose(t, dir, "twins+both", "--data=d").interrupt()
	refused(t, dir, "pass --link twins.left=both.left --link twins.right=both.right",
		"compose", puppets("twins+both"), "--nodes=1", "--port=0", "--data=d", "--unchecked", "--link=twins.left=both.right")
	compose(t, dir, "both+twins", "--data=d", "--link=both.right=twins.right")
}
