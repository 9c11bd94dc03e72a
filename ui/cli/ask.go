package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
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
	flags := command.Flags()
	flags.StringVar(&f.from, "from", "", "send this `recording`'s request again, to the endpoint that you name")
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
	call, prompt, err := s.callToSend(f, args, &options)
	if err != nil {
		return err
	}
	onScreen, needsPrompt := s.wantsScreen(f.output), call.Prompt == "" && call.Body == ""
	if needsPrompt && !onScreen {
		return errors.New("ask needs a prompt: give it as an argument, or - to read standard input")
	}
	// The start page asks for an endpoint, but any other mistake in the options is reported before it opens.
	if _, err := client.New(options); err != nil && (!needsPrompt || !errors.Is(err, client.ErrNoEndpoint)) {
		return err
	}
	recordings, err := f.record.destination().OpenSeries(s.recordingFailed)
	if err != nil {
		return err
	}
	defer s.closeRecordings(recordings)

	if onScreen {
		app := s.newApp(options, recordings, screen.Config{Speed: 1, IsRecorded: recordings != nil})
		if needsPrompt {
			app.Start()
		} else {
			app.Ask(call, prompt)
		}
		return s.runLive(app, f.output)
	}
	var stream probe.Stream
	if err := send(s.ctx, options, call, &stream, recordings); err != nil {
		return err
	}
	report := stream.Report()
	s.sayRemarks(report)
	return s.reportLive(f.output, "ask", report)
}

// callToSend returns the call that the arguments or --from describe, and its prompt as text.
func (s *session) callToSend(f askFlags, args []string, options *client.Options) (client.Call, string, error) {
	var err error
	prompt := strings.TrimSpace(strings.Join(args, " "))
	switch {
	case f.from != "" && (prompt != "" || options.System != "" || options.Reasoning || options.NoReasoning):
		err = errors.New("--from sends the recorded request as it was; change it with --model, --max-tokens or --body")
	case f.from != "":
		return s.recordedCall(f, options)
	case prompt == "-":
		prompt, err = readText(s.stdin, "standard input")
	}
	return client.Call{Prompt: prompt}, prompt, err
}

// removedValue matches what a recording has in place of a credential, as a JSON value or a URL's parameter.
var removedValue = regexp.MustCompile(`:"REMOVED"|=REMOVED`)

func (s *session) recordedCall(f askFlags, options *client.Options) (call client.Call, prompt string, err error) {
	_, stream, err := s.openStream(f.from, f.input)
	if err != nil {
		return call, "", err
	}
	request := stream.Trace().Header.Request
	if request.Body == "" {
		return call, "", fmt.Errorf("%s holds no request to send again", f.from)
	}
	s.prepareToResend(request, options)
	options.Recorded = client.DeliveryHeaders(stream.Trace())
	return client.Call{Body: request.Body}, client.PromptOf(request), nil
}

// prepareToResend takes from a recorded request the dialect and the model to send its body in.
// The endpoint always comes from the user, so that a file from someone else cannot decide where a key goes.
func (s *session) prepareToResend(request probe.Request, options *client.Options) {
	if removedValue.MatchString(request.Body) {
		s.say("the recorded body had credentials, which are sent as REMOVED; give them again with --body")
	}
	if slices.Contains(probe.Dialects(), request.Dialect) {
		options.Dialect = cmp.Or(options.Dialect, request.Dialect)
	}
	options.Model = cmp.Or(options.Model, request.Model)
	options.ExactURL = options.ExactURL || isRecordedEndpoint(*options, request)
}

// send fails only before a request is made. After that, any failure is part of the stream.
func send(
	ctx context.Context, to client.Options, call client.Call, into *probe.Stream, files *replay.FileSeries,
) error {
	c, err := connect(ctx, to)
	if err != nil {
		return err
	}
	defer c.Close()
	c.Send(ctx, call, into, files.Next())
	return nil
}
