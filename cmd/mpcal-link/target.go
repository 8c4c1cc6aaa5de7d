package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/link"
)

func targetFlags(command *cobra.Command, target *link.Target) {
	flags := command.Flags()
	flags.StringVar(&target.Data, "data", "", "ask the cluster whose data folder is `DIR`")
	flags.StringSliceVar(&target.Endpoints, "endpoints", nil, "ask the nodes at this comma-separated `LIST` of http addresses")
	tlsFlags(command, &target.TLS)
}

// tlsFlags are named as etcdctl's are.
func tlsFlags(command *cobra.Command, files *link.TLS) {
	flags := command.Flags()
	flags.StringVar(&files.CA, "cacert", "", "use TLS, and trust the authorities in `FILE`")
	flags.StringVar(&files.Cert, "cert", "", "use TLS, and show the certificate in `FILE`")
	flags.StringVar(&files.Key, "key", "", "the key of that certificate, in `FILE`")
}

func checkTargetFlags(command *cobra.Command, target link.Target) error {
	switch given := command.Flags().Changed; {
	case given("data") && given("endpoints"):
		return errors.New("give --data or --endpoints, not both")
	case given("data") && target.Data == "", given("endpoints") && len(target.Endpoints) == 0:
		return errors.New("--data and --endpoints cannot be empty")
	}
	return checkPaths(command, "cacert", "cert", "key")
}

// notRunning is the error of a command that finds no cluster.
type notRunning struct{ error }

// A door is one node's client listener.
type door struct {
	node    int
	serving bool
	address string // "" if the composition has no such listener
}

// findDoors reads where each node has a listener from what status --json would print for a data folder.
func findDoors(ctx context.Context, data, listener string) (composition string, doors []door, err error) {
	health, err := link.Status(ctx, link.Target{Data: data})
	if err != nil {
		return "", nil, err
	}
	var status struct {
		Composition, Error string
		Nodes              []map[string]json.RawMessage // a listener's name is a key
	}
	text, err := json.Marshal(health)
	if err := errors.Join(err, json.Unmarshal(text, &status)); err != nil {
		return "", nil, err
	}
	if status.Error != "" {
		return "", nil, notRunning{errors.New(status.Error)}
	}
	for _, node := range status.Nodes {
		var d door
		if err := errors.Join(json.Unmarshal(node["id"], &d.node), json.Unmarshal(node["serving"], &d.serving)); err != nil {
			return "", nil, err
		}
		_ = json.Unmarshal(node[listener], &d.address)
		doors = append(doors, d)
	}
	return status.Composition, doors, nil
}
