package cli

import (
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"tokbeat/replay"
)

func (s *session) serveCommand() *cobra.Command {
	var from inputFlags
	var at listenFlags
	command := &cobra.Command{
		Use:   "serve FILE...",
		Short: "Answer requests with recordings, at their recorded timing",
		Long: `Answer every request with a recording, a capture or a demo: the same reads at the
same times, and the same ending. Point an app at it to watch it live through an
incident. Pages on this machine may read it (CORS).

Given a folder, several files or a file with many streams, it answers each call
to a model with the next stream, in the order of their starts, and then starts
again. GET /v1/models lists the recorded models.`,
		Example: `  tokbeat serve stall --listen 127.0.0.1:8787
  tokbeat serve smooth stall cut --listen 127.0.0.1:8787`,
		Args: argumentCount(1, math.MaxInt, "a file, a demo, a folder, or several of them"),
		RunE: func(_ *cobra.Command, args []string) error { return s.serveStreams(args, from, at) },
	}
	at.register(command)
	from.registerImport(command)
	return command
}

func (s *session) serveStreams(paths []string, from inputFlags, at listenFlags) error {
	input, err := s.openAll(paths, from)
	if err != nil {
		return err
	}
	sayAll := func(lines []string) {
		for _, line := range lines {
			s.say("%s", line)
		}
	}
	server, err := replay.NewCollectionServer(s.ctx, input.Streams, sayAll)
	if err != nil {
		return err
	}
	server.Answered = func(lines []string) { go sayAll(lines) } // a slow terminal must not bend the timing
	listener, err := listen("--listen", at.address)
	if err != nil {
		return err
	}
	defer serve(listener, at.guard(server, func(refusal string) { s.say("%s", refusal) }))()
	what := input.Streams.Name
	if server.Len() > 1 {
		what = fmt.Sprintf("%d streams from %s, one for each call,", server.Len(), what)
	}
	s.say("serving %s at http://%s until ctrl+c", what, listener.Addr())
	<-s.ctx.Done()
	return s.ctx.Err()
}
