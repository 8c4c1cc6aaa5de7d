package link_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// contents lists every name and size under dir.
func contents(t *testing.T, dir string) (list string) {
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			list += fmt.Sprintln(path, info.Size(), info.ModTime())
		}
		return err
	}))
	return list
}

// refused expects one line that says why, exit status 2, and nothing stored.
func refused(t *testing.T, dir, why string, args ...string) {
	t.Helper()
	before := contents(t, dir)
	run := start(t, dir, args...)
	equal(t, run.wait(), 2)
	contains(t, run.log(), why)
	equal(t, strings.Count(run.log(), "\n"), 1)
	equal(t, run.out(), "")
	equal(t, contents(t, dir), before)
}

func TestBadInputIsRefusedBeforeAnythingIsStored(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "papers"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "papers", "thesis.txt"), nil, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "script"), []byte("#!/bin/sh\necho no such library >&2\nexit 1\n"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "future"), []byte("#!/bin/sh\necho '1|2|unix|none|grpc'\n"), 0o700))
	_, taken := occupy(t)
	lone := puppets("lone")

	for why, args := range map[string][]string{
		`unknown module "rafft": it is not a folder, a plugin or a built-in module (`: {"rafft"},
		"lacks a module":                                                {lone + "+"},
		"compose takes one composition":                                 {"a", "+", "b"},
		"papers holds no .plugin file":                                  {"papers"},
		"papers/thesis.txt is not executable":                           {"papers/thesis.txt"},
		`as a plugin, and said "no such library`:                        {"script"},
		"cannot run future: it speaks version 2 of the plugin protocol": {"future"},
		"has the module lone twice":                                     {puppets("lone+lone")},
		`uses the name "bad name"`:                                      {puppets("bad name")},
		"a name that the host keeps":                                    {puppets("http")},

		"cannot link down.in: it requires Wire, and no other module provides it":   {puppets("down")},
		"cannot link up.out: it provides Wire, and no other module requires it":    {puppets("up")},
		"requires Tail, and no other module provides it (newer.out provides Wire)": {puppets("newer+end")},
		"requires Wire version 1, and the second provides Wire version 2":          {puppets("newer+down")},
		"both rival.out and up.out fit":                                            {puppets("up+rival+down")},
		"require each other in a cycle":                                            {puppets("middle+loop")},
		"hoard.in requires Wire, which the host cannot watch: Wire.tla:":           {puppets("up+hoard")},
		"up is a program of its own; leave --fuse out":                             {puppets("up+down"), "--fuse"},

		"the module down has no safe way for a node to rejoin": {puppets("up+down"), "--replace=2"},
		"this cluster has only one":                            {lone, "--nodes=1", "--replace=1"},
		"--replace must be a node's id, from 1 to 3, not 4":    {lone, "--replace=4"},

		"--nodes must be from 1 to 9, not -1":                {lone, "--nodes=-1"},
		"--nodes must be from 1 to 9, not 10":                {lone, "--nodes=10"},
		"--port must be from 0 to 65535":                     {lone, "--port=65536"},
		"port " + taken + " is in use":                       {lone, "--port", taken},
		"want NAME=VALUE":                                    {lone, "--set=Mode"},
		"unknown setting Mood; the settings are lone.Mode":   {lone, "--set=Mood=echo"},
		"unknown setting up.Mode":                            {lone, "--set=up.Mode=echo"},
		`lone: the setting Mode must be obey or echo, not "`: {lone, "--set=Mode=7"},
		"papers holds thesis.txt and no identity.json":       {lone, "--data=papers"},
		"script is not a folder":                             {lone, "--data=script"},
		"--data needs a path":                                {lone, "--data="},
		"--node needs --cluster":                             {lone, "--node=3"},
		"do not go with --cluster":                           {lone, "--cluster=x", "--node=1"},
	} {
		t.Run(why, func(t *testing.T) { refused(t, dir, why, append([]string{"compose", "--port=0"}, args...)...) })
	}
	refused(t, dir, "papers is not a data folder", "status", "--data=papers")
	refused(t, dir, `HOST:PORT, not "nowhere"`, "status", "--endpoints=nowhere")
}

func TestDataFolderAdmitsOnlyItsOwnCluster(t *testing.T) {
	dir := t.TempDir()
	args := func(names, nodes string) []string {
		return []string{"compose", puppets(names), "--port=0", "--data=d", "--nodes", nodes}
	}
	running := start(t, dir, args("lone", "2")...).awaitReady()
	refused(t, dir, "the data folder d is in use", args("lone", "2")...)
	running.interrupt()

	refused(t, dir, "belongs to the composition lone, not up+down", args("up+down", "2")...)
	refused(t, dir, "belongs to a cluster of size 2, not 3; pass --nodes 2", args("lone", "3")...)
	must(t, os.Remove(filepath.Join(dir, "d", "node2", "node.json")))
	refused(t, dir, "has lost d/node2/node.json", args("lone", "2")...)
	must(t, os.RemoveAll(filepath.Join(dir, "d", "node2")))
	refused(t, dir, "has lost d/node2/lone", args("lone", "2")...)

	identity := filepath.Join(dir, "d", "identity.json")
	must(t, os.WriteFile(identity, []byte(`{"nodes": [1, 2], "version": 2}`), 0o600))
	refused(t, dir, "has format version 2", args("lone", "2")...)
	must(t, os.WriteFile(identity, []byte(`{"version": 1, "compos`), 0o600))
	refused(t, dir, "identity.json is damaged", args("lone", "2")...)
}

func TestFolderLeftUnfinishedByACrashIsCompleted(t *testing.T) {
	dir := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(dir, "d", "node1"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "d", "identity.json.tmp"), []byte("{"), 0o600))
	equal(t, compose(t, dir, "lone", "--data=d").status("--data=d").exit, 0)
}

// The sample is never written again, so that every later release reads format 1.
func TestFolderOfAReplacedNodeInFormat1Opens(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "d"), os.DirFS("testdata/format1")))
	writeClusterFile(t, filepath.Join(dir, "c.toml"), "orders", 2)
	run := start(t, dir, "compose", puppets("lone"), "--cluster=c.toml", "--node=1", "--data=d").awaitReady()
	node := run.status("--data=d").Nodes[0]
	equal(t, tell(node.Lone, "/generation"), "1790000000")
	contains(t, tell(node.HTTP, "/peers"), `"mark":"18446744073709551615"`, `{"generation":1780000000,"mark":"77"}`)
}
