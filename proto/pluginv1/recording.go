package pluginv1

// RecordingFile lies beside the record folders of a node's modules, and holds a Recording as JSON.
const RecordingFile = "node.json"

// RecordingFormat is the version of that file.
const RecordingFormat = 1

// Recording says what ran on a node while its modules recorded their steps.
type Recording struct {
	Format  int    `json:"format"`
	Cluster uint64 `json:"cluster,string"`
	Node    int    `json:"node"`
	Nodes   int    `json:"nodes"`
	// Starts counts the lives of the node's host. The streams of each are numbered above those of the last.
	Starts  uint64           `json:"starts"`
	Modules []RecordedModule `json:"modules"` // providers first
	Links   []RecordedLink   `json:"links,omitempty"`
}

// RecordedModule is a module of a Recording. Its record folder has its name.
type RecordedModule struct {
	Name       string   `json:"name"`
	Command    []string `json:"command"`
	SourceHash string   `json:"source_hash"`
	TestedOnly bool     `json:"tested_only"`
}

// RecordedLink is two ports that were joined.
type RecordedLink struct {
	Provider RecordedEnd `json:"provider"`
	Consumer RecordedEnd `json:"consumer"`
}

// RecordedEnd is a module's port, with its contract as in Port.
type RecordedEnd struct {
	Module   string            `json:"module"`
	Port     string            `json:"port"`
	Index    int               `json:"index"` // in Description.Ports
	Contract string            `json:"contract"`
	Files    map[string]string `json:"files,omitempty"`
}
