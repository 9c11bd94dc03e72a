package cli

import (
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"tokbeat/replay"
)

func (s *session) serveCommand() *cobra.Command {
	var from inputFlags
	var at listenFlags
	command := &cobra.Command{
		Use:   "serve FILE",
		Short: "Answer every request with a recording, at its recorded timing",
		Long: `Answer every request with a recording, a capture or a demo: the same reads at the
same times, and the same ending. Point an app at it to watch it live through an
incident. Pages on this machine may read it (CORS).`,
		Example: `  tokbeat serve stall --listen 127.0.0.1:8787`,
		Args:    argumentCount(1, 1, "one file or demo"),
		RunE: func(_ *cobra.Command, args []string) error {
			name, stream, err := s.openStream(args[0], from)
			if err != nil {
				return err
			}
			server := &replay.Server{Trace: stream.Trace()}
			if err := server.Check(); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			listener, err := listen("--listen", at.address)
			if err != nil {
				return err
			}
			play := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				go s.say("%s %s", r.Method, r.URL.EscapedPath()) // a slow terminal must not bend the timing
				server.ServeHTTP(w, r)
			})
			defer serve(listener, at.guard(play, func(refusal string) { s.say("%s", refusal) }))()
			s.say("serving %s at http://%s until ctrl+c", name, listener.Addr())
			s.sayRemarks(stream.Report())
			<-s.ctx.Done()
			return s.ctx.Err()
		},
	}
	at.register(command)
	from.registerImport(command)
	return command
}
