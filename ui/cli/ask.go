package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/screen"
)

type askFlags struct {
	request requestFlags
	output  outputFlags
	record  recordFlags
	from    string
	input   inputFlags
}

func (s *session) askCommand() *cobra.Command {
	var f askFlags
	command := &cobra.Command{
		Use:   "ask [PROMPT]",
		Short: "Send a prompt, and inspect the reply as it arrives",
		Long: `Send a prompt, and inspect the reply as it arrives. PROMPT may be - for standard
input, or left out to type it on the screen. A request goes only where --url,
--provider or TOKBEAT_URL points. The key comes from TOKBEAT_API_KEY, or at a
vendor's own host from that vendor's variable.`,
		Example: `  tokbeat ask "Why are there two tides a day?" --url localhost:8080 --max-tokens 100
  tokbeat ask "Hello" --url localhost:8080 --max-tokens 50 --record hello.jsonl --json
  tokbeat ask --from hello.jsonl --url localhost:8080 --slo ttft=5s --fail-on buffered`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(_ *cobra.Command, args []string) error { return s.ask(f, args) },
	}
	f.request.registerWithEndpoint(command)
	command.Flags().StringVar(&f.from, "from", "", "send this `recording`'s request again, to the endpoint that you name")
	countFlag(command, &f.input.stream, "stream", "which of that file's several streams to take", 1, math.MaxInt32)
	f.record.register(command, "write the stream to this `file` as it arrives")
	f.output.register(command)
	return command
}

func (s *session) ask(f askFlags, args []string) error {
	options, err := f.request.options()
	if err != nil {
		return err
	}
	call, prompt, err := s.whatToSend(f, args, &options)
	if err != nil {
		return err
	}
	onScreen, typed := s.wantsScreen(f.output), call.Prompt == "" && call.Body == ""
	if typed && !onScreen {
		return errors.New("ask needs a prompt: give it as an argument, or - to read standard input")
	}
	if _, err := client.New(options); err != nil && (!typed || !errors.Is(err, client.ErrNoEndpoint)) {
		return err
	}
	record, err := f.record.openFile()
	if err != nil {
		return err
	}
	defer record.close(s)

	if onScreen {
		app := s.newApp(options, record, screen.Config{Speed: 1})
		if typed {
			app.Start()
		} else {
			app.Ask(call, prompt)
		}
		return s.runLive(app, f.output)
	}
	var stream probe.Stream
	if err := send(s.ctx, options, call, &stream, record); err != nil {
		return err
	}
	report := stream.Report()
	s.sayRemarks(report)
	return s.conclude(f.output, "ask", report)
}

// whatToSend takes from a recording only its body, and the dialect and model to send that in.
func (s *session) whatToSend(f askFlags, args []string, options *client.Options) (call client.Call, prompt string, err error) {
	prompt = strings.TrimSpace(strings.Join(args, " "))
	switch {
	case f.from == "" && prompt == "-":
		prompt, err = readText(s.stdin, "standard input")
		fallthrough
	case f.from == "":
		return client.Call{Prompt: prompt}, prompt, err
	case prompt != "" || options.System != "" || options.Reasoning:
		return call, "", errors.New("--from sends the recorded request as it was; change it with --model, --max-tokens or --body")
	}
	_, stream, err := s.openStream(f.from, f.input)
	if err != nil {
		return call, "", err
	}
	request := stream.Trace().Header.Request
	if request.Body == "" {
		return call, "", fmt.Errorf("%s holds no request to send again", f.from)
	}
	if strings.Contains(request.Body, `:"REMOVED"`) || strings.Contains(request.Body, "=REMOVED") {
		s.say("the recorded body had credentials, which are sent as REMOVED; give them again with --body")
	}
	if slices.Contains(probe.Dialects(), request.Dialect) {
		options.Dialect = cmp.Or(options.Dialect, request.Dialect)
	}
	options.Model = cmp.Or(options.Model, request.Model)
	options.ExactURL = options.ExactURL || isRecordedEndpoint(*options, request)
	return client.Call{Body: request.Body}, client.PromptOf(request), nil
}

// send fails only before a request is made. After that, any fault is in the stream.
func send(ctx context.Context, options client.Options, call client.Call, stream *probe.Stream, record *recordFile) error {
	c, err := connect(ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	c.Send(ctx, call, stream, record.next())
	return nil
}

// newApp makes a screen on which prompts can be sent and files opened.
func (s *session) newApp(options client.Options, record *recordFile, config screen.Config) *screen.App {
	config.Version = version()
	config.Open = func(name string) ([]screen.Source, int, error) {
		in, err := s.open(name, inputFlags{})
		if err == nil && in.caption != "" { // a demo comes with the others
			return demoSources(inputFlags{}), slices.Index(fixtures.Names(), name), nil
		}
		return in.sources(), 0, err
	}
	if c, err := client.New(options); err == nil {
		config.Asker.Default = c.Describe(client.Call{}).URL
	}
	config.Asker.Send = func(ctx context.Context, endpoint, model string, call client.Call, stream *probe.Stream) error {
		options := options
		options.URL, options.Model = cmp.Or(endpoint, options.URL), cmp.Or(model, options.Model)
		return send(ctx, options, call, stream, record)
	}
	return screen.New(s.ctx, config)
}
