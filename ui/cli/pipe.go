package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
	"tokbeat/ui/internal/screen"
)

// processStart is as near as pipe can get to the moment when the program before it sent its request.
var processStart = time.Now()

const (
	pipeExampleBody = `{"stream":true,"max_tokens":50,"messages":[{"role":"user","content":"Hi"}]}`
	pipeExample     = `  curl -sN localhost:8080/v1/chat/completions -d '` + pipeExampleBody + `' | tokbeat pipe`
)

func (s *session) pipeCommand() *cobra.Command {
	var output outputFlags
	var recordTo recordFlags
	var takesLines bool
	header := probe.Header{Started: processStart}
	command := &cobra.Command{
		Use:   "pipe",
		Short: "Inspect a stream on standard input as it arrives",
		Long: `Stamp a stream on standard input as it arrives. Give curl -N, or it buffers.
TTFT counts from tokbeat's own start, and is marked as an estimate.`,
		Example: pipeExample,
		Args:    argumentCount(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error {
			if s.stdinIsTerminal() {
				return errors.New("pipe reads a stream on standard input, as in: curl -sN URL -d BODY | tokbeat pipe")
			}
			if takesLines && (header.Dialect != "" || header.TextField != "") {
				return errors.New("--lines reads plain text, so it goes with neither --dialect nor --text-field")
			} else if takesLines {
				header.Unit = probe.UnitEvent
			}
			recordings, err := recordTo.destination().OpenSeries(s.recordingFailed)
			if err != nil {
				return err
			}
			defer s.closeRecordings(recordings)
			if s.wantsScreen(output) {
				return s.pipeToScreen(header, recordings, output)
			}
			return s.pipeToReport(header, recordings, output)
		},
	}
	choiceFlag(command, &header.Dialect, "dialect", "API to read it as (default: detected)", probe.Dialects())
	registerTextField(command, &header.TextField)
	command.Flags().BoolVar(&takesLines, "lines", false, "take each line for one chunk of plain text")
	registerLabels(command, &header.Note, &header.Tokenizer)
	recordTo.register(command, "write the stream to this `file` as it arrives")
	output.register(command)
	return command
}

func (s *session) pipeToScreen(header probe.Header, recordings *replay.FileSeries, output outputFlags) error {
	feed := func(ctx context.Context, stream *probe.Stream, started func(time.Time)) error {
		started(header.Started)
		// A second response is no failure, since the first is still there to inspect.
		_ = client.ReadPipe(ctx, s.stdin, header, stream, recordings.Next())
		return nil
	}
	app := s.newApp(defaultOptions(), nil, screen.Config{Speed: 1, IsRecorded: recordings != nil})
	app.Pipe(feed)
	return s.runLive(app, output)
}

func (s *session) pipeToReport(header probe.Header, recordings *replay.FileSeries, output outputFlags) error {
	var stream probe.Stream
	err := client.ReadPipe(s.ctx, s.stdin, header, &stream, recordings.Next())
	trace := stream.Trace()
	isEmpty := len(trace.Reads) == 0 && trace.Response == nil
	if isEmpty && trace.End.Cause == probe.EOF && s.ctx.Err() == nil {
		return errors.New("nothing came on standard input; check the command before the pipe")
	}
	if errors.Is(err, client.ErrSecondResponse) {
		s.say("%s", err)
	}
	return s.reportLive(output, "pipe", stream.Report())
}
