package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/textfile"
)

const (
	// A reasoning model can think in silence for minutes.
	defaultIdleTimeout = 5 * time.Minute
	maxTextBytes       = 32 << 20
)

// requestFlags say where and how to send a prompt.
type requestFlags struct {
	client.Options
}

// register adds every request flag but --url and --provider, which compare takes as arguments.
func (f *requestFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Model, "model", "", "model to ask (default: the server's only one)")
	spokenDialectFlag(command, &f.Dialect, "dialect", "API to speak, if the URL does not show it")
	flags.BoolVar(&f.ExactURL, "exact-url", false, "send to the URL as it is, and add no path")
	flags.StringVar(&f.System, "system", "", "system prompt")
	countFlag(command, &f.MaxTokens, "max-tokens", "most tokens in a reply", 1, math.MaxInt32)
	flags.BoolVar(&f.Reasoning, "reasoning", false, "ask for reasoning, in the dialect's own way")
	flags.BoolVar(&f.NoReasoning, "no-reasoning", false, "switch reasoning off (default: the server decides)")
	flags.BoolVar(&f.ExactCounts, "exact-counts", false,
		"ask llama.cpp, vLLM, SGLang or Ollama to count each event's tokens; events grow, and Ollama may slow down")
	flags.BoolVar(&f.Browser, "browser", false, "ask for compression, as a browser does")
	flags.StringArrayVarP(&f.Headers, "header", "H", nil, "extra request `header`, as \"Name: value\"")
	flags.StringVar(&f.Body, "body", "", "`JSON` or @FILE to merge into the request; null removes a field")
	flags.StringVar(&f.KeyVariable, "api-key-env", "", "`variable` that holds the key (default TOKBEAT_API_KEY)")
	f.IdleTimeout = defaultIdleTimeout
	durationFlag(command, &f.Timeout, "timeout", "limit on a whole request (default none)")
	durationFlag(command, &f.IdleTimeout, "idle-timeout", "limit on silence; 0 is none")
	registerNetwork(command, &f.Network)
	flags.BoolVar(&f.Reuse, "reuse", false, "measure on a connection that is already open")
	registerLabels(command, &f.Note, &f.Tokenizer)
}

func (f *requestFlags) registerWithEndpoint(command *cobra.Command) {
	command.Flags().StringVar(&f.URL, "url", "", "a host, a /v1 base or a full endpoint (default TOKBEAT_URL)")
	providerUsage := "preset for the URL, dialect and key: " + strings.Join(client.Providers(), ", ")
	command.Flags().StringVar(&f.Provider, "provider", "", providerUsage)
	complete(command, "provider", client.Providers())
	f.register(command)
	registerTextField(command, &f.TextField)
}

// spokenDialectFlag offers the dialects that tokbeat speaks. It also accepts those that are only read, because the
// client has a better message for them than a list of choices, and because compare may apply them to files.
func spokenDialectFlag(command *cobra.Command, into *string, name, usage string) {
	choiceFlag(command, into, name, usage, client.Dialects(), probe.Dialects()...)
}

func registerTextField(command *cobra.Command, into *string) {
	const usage = "`PATH` of the text in each JSON event, if it is in no known dialect (default: found)"
	command.Flags().StringVar(into, "text-field", "", usage)
}

func registerNetwork(command *cobra.Command, network *client.Network) {
	flags := command.Flags()
	flags.StringVar(&network.CACert, "cacert", "", "PEM `file` of the authorities to trust")
	flags.StringVar(&network.Cert, "cert", "", "PEM `file` of a client certificate")
	flags.StringVar(&network.Key, "key", "", "PEM `file` of that certificate's private key")
	flags.BoolVar(&network.HTTP1, "http1", false, "do not offer HTTP/2")
}

func registerLabels(command *cobra.Command, note, tokenizer *string) {
	command.Flags().StringVar(note, "note", "", "`text` to keep in the recording and the report")
	choiceFlag(command, tokenizer, "tokenizer", "encoding for estimates (default o200k_base)", probe.Tokenizers())
}

// defaultOptions are for a prompt that is typed under a command with no request flags.
func defaultOptions() client.Options {
	return client.Options{IdleTimeout: defaultIdleTimeout, Getenv: os.Getenv}
}

// options returns the client's options, with the content of a --body @FILE in place of its name.
func (f requestFlags) options() (_ client.Options, err error) {
	options := f.Options
	options.Getenv = os.Getenv
	options.Body, err = readBody(options.Body)
	return options, err
}

// isRecordedEndpoint reports whether the options name the very path that a recorded request went to,
// which shows that it is an endpoint and not a base.
func isRecordedEndpoint(options client.Options, recorded probe.Request) bool {
	target, targetErr := client.ParseURL(cmp.Or(options.URL, os.Getenv("TOKBEAT_URL")))
	original, originalErr := client.ParseURL(recorded.URL)
	if targetErr != nil || originalErr != nil || options.URL == "" && options.Provider != "" {
		return false
	}
	path := strings.TrimRight(probe.SafePath(target.Path), "/")
	return path == strings.TrimRight(original.Path, "/") && (path != "" || target.Host == original.Host)
}

// connect makes a client. If the options name no model, it asks the server for one.
func connect(ctx context.Context, options client.Options) (*client.Client, error) {
	c, err := client.New(options)
	if err != nil {
		return nil, err
	}
	return c, errors.Join(c.ChooseModel(ctx), ctx.Err())
}

// bodyReplacesPrompt reports whether --body has a prompt of its own, which replaces tokbeat's and its fresh prefix.
func bodyReplacesPrompt(c *client.Client) bool {
	const marker = "a-prompt-of-tokbeats"
	return !strings.Contains(c.Describe(client.Call{Prompt: marker}).Body, marker)
}

// readText reads a prompt or a --body file. Its lines end in LF however the file was saved, and the last has no end.
func readText(from io.Reader, name string) (string, error) {
	content, err := textfile.Read(from, maxTextBytes)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	if strings.TrimSpace(content) == "" {
		return "", fmt.Errorf("%s is empty", name)
	}
	var text strings.Builder
	for _, line := range textfile.Lines(content) {
		text.WriteString(line + "\n")
	}
	return strings.TrimRight(text.String(), "\n"), nil
}
