package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/mpcal-link/mpcal-link/link"
)

func init() {
	var options link.Options
	var certificates []string
	command := &cobra.Command{
		Use:   "compose MODULE[+MODULE...]",
		Short: "Link modules and run them as a cluster",
		Long: `Link modules and run them as a cluster, in the foreground, until Ctrl-C.

Each MODULE is a built-in module, a module's folder or a plugin binary. The cluster runs on this
machine and listens on loopback. With --cluster, one node of a cluster of machines runs here.

It starts at once if each plugin and link has a certificate, and otherwise runs the quick checks first.
A certificate guards against mistakes, not against a hostile plugin.`,
		Example: `  mpcal-link compose raft+kv
  mpcal-link compose raft+kv --nodes 5 --data /srv/kv --port 0
  mpcal-link compose raft+kv --cluster cluster.toml --node 2 --cert-file node2.pem --key-file node2.key \
    --peer-cert-file node2.pem --peer-key-file node2.key --peer-trusted-ca-file ca.pem`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("compose takes one composition, its modules joined by + without spaces, as in: mpcal-link compose raft+kv")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := checkComposeFlags(command); err != nil {
				return err
			}
			options.Composition, options.Out, options.Log = args[0], os.Stdout, os.Stderr
			if err := errors.Join(addBuiltins(&options), addGate(&options, certificates)); err != nil {
				return err
			}
			ctx, stop := interruptible(command)
			defer stop()
			err := link.Compose(ctx, options)
			if refusal, ok := errors.AsType[*link.Refusal](err); ok {
				fmt.Fprintln(os.Stderr, refusal)
				return statusOf(refusal.Verdict)
			}
			if errors.Is(err, link.ErrBreach) {
				fmt.Fprintln(os.Stderr, err)
				return failed
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Data, "data", "", "keep data in `DIR` (default ./mpcal-link-data/COMPOSITION)")
	flags.IntVar(&options.Port, "port", 2379, "serve the first node's clients on `PORT`; 0 picks free ports")
	clusterFlags(command, &options)
	flags.StringVar(&options.Restore, "restore", "", "start a new cluster with the data that snapshot save wrote to `FILE`")
	flags.IntVar(&options.Replace, "replace", 0, "if node `ID` has lost its data, have it rejoin as a new node")
	flags.StringArrayVar(&certificates, "certificates", nil, "also accept the certificates that check wrote to `FILE`; may be repeated")
	flags.BoolVar(&options.Unchecked, "unchecked", false, "run without certificates or checks")
	flags.StringVar(&options.ClusterFile, "cluster", "", "run one node of the cluster that the TOML `FILE` lists")
	flags.IntVar(&options.Node, "node", 0, "the `ID` of that node")
	flags.StringVar(&options.Record, "record", "", "log steps and events in `DIR`, for trace check")
	securityFlags(command, &options)
	root.AddCommand(command)
}

// securityFlags are named as etcd's are.
func securityFlags(command *cobra.Command, options *link.Options) {
	flags := command.Flags()
	flags.StringVar(&options.ClientTLS.Cert, "cert-file", "", "serve clients over TLS, with the certificate in `FILE`")
	flags.StringVar(&options.ClientTLS.Key, "key-file", "", "the key of that certificate, in `FILE`")
	flags.StringVar(&options.ClientTLS.CA, "trusted-ca-file", "", "admit only clients with a certificate from an authority in `FILE`")
	flags.Bool("client-cert-auth", false, "refuse to start without --trusted-ca-file")
	flags.StringVar(&options.PeerTLS.Cert, "peer-cert-file", "", "use mutual TLS between nodes, with the certificate in `FILE`")
	flags.StringVar(&options.PeerTLS.Key, "peer-key-file", "", "the key of that certificate, in `FILE`")
	flags.StringVar(&options.PeerTLS.CA, "peer-trusted-ca-file", "", "admit only nodes with a certificate from an authority in `FILE`")
	flags.Bool("peer-client-cert-auth", false, "refuse to start without --peer-trusted-ca-file")
	flags.BoolVar(&options.AllowPlaintext, "allow-plaintext", false, "listen beyond loopback without TLS")
	flags.BoolVar(&options.AllowUDP, "allow-udp", false, "let a lossy link use UDP beyond loopback, which TLS does not cover")
}

// addGate gives compose the certificates, and the defaults of check for what they do not cover.
func addGate(options *link.Options, files []string) error {
	var defaults checkFlags
	if err := defaults.settle(); err != nil {
		return err
	}
	progress := newProgressLine(os.Stderr)
	options.Check = defaults.CheckOptions
	options.Check.Log, options.Check.Progress = progress, progress.show
	options.Certificates = map[string]string{"the built-in certificates": builtinCertificates}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return fmt.Errorf("--certificates: %w", err)
		}
		options.Certificates[file] = string(text)
	}
	return nil
}

func checkComposeFlags(command *cobra.Command) error {
	given := command.Flags().Changed
	if err := checkPaths(command, "data", "cluster", "record", "restore",
		"cert-file", "key-file", "trusted-ca-file", "peer-cert-file", "peer-key-file", "peer-trusted-ca-file"); err != nil {
		return err
	}
	for _, side := range []string{"", "peer-"} {
		if command.Flag(side+"client-cert-auth").Value.String() == "true" && !given(side+"trusted-ca-file") {
			return fmt.Errorf("--%sclient-cert-auth needs --%[1]strusted-ca-file, to say whose certificates to trust", side)
		}
	}
	switch {
	case given("cluster") && !given("node"):
		return errors.New("--cluster needs --node ID, to say which of the file's nodes runs here")
	case given("node") && !given("cluster"):
		return errors.New("--node needs --cluster FILE; the size of a local cluster is --nodes")
	case given("cluster") && (given("nodes") || given("port")):
		return errors.New("--nodes and --port do not go with --cluster, whose file lists the nodes and their ports")
	case given("replace") && command.Flag("replace").Value.String() == "0":
		return errors.New("--replace must be a node's id, and those start at 1")
	}
	return checkNodes(command.Flags())
}
