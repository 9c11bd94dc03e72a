package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe/client"
	"tokbeat/replay/calibrate"
	"tokbeat/ui/internal/report"
)

func (s *session) calibrateCommand() *cobra.Command {
	var output outputFlags
	var address string
	via := defaultOptions()
	via.Model, via.IdleTimeout = "calibrate", 30*time.Second
	command := &cobra.Command{
		Use:   "calibrate",
		Short: "Measure a stream with known pauses, directly or through your proxy",
		Long: `Send a synthetic stream through loopback, and report how far the measured gaps
are from the real ones. To test a proxy, make --listen its upstream and give its
address as --via: the report says what it added, merged or held.`,
		Example: `  tokbeat calibrate
  tokbeat calibrate --listen 127.0.0.1:8787 --via http://127.0.0.1:8787 --fail-on buffered,bursty`,
		Args: argumentCount(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error { return s.calibrate(address, via, output) },
	}
	flags := command.Flags()
	flags.StringVar(&address, "listen", "", "`address` to serve the stream on (default: a free port on loopback)")
	flags.StringVar(&via.URL, "via", "", "`URL` of a proxy that forwards to --listen")
	flags.StringArrayVarP(&via.Headers, "header", "H", nil, "extra `header` for the proxy, as \"Name: value\"")
	registerNetwork(command, &via.Network)
	output.register(command)
	return command
}

func (s *session) calibrate(address string, via client.Options, output outputFlags) (err error) {
	var proxy *client.Client
	if via.URL != "" {
		if address == "" {
			return errors.New("--via needs --listen, at the address to which the proxy forwards")
		}
		if proxy, err = client.New(via); err != nil {
			return err
		}
	}
	listener, err := listen("--listen", cmp.Or(address, "0"))
	if err != nil {
		return err
	}
	result, err := calibrate.Run(s.ctx, listener, proxy)
	if err != nil {
		return cmp.Or(s.ctx.Err(), error(exitError{exitFailed, err}))
	}
	checked := cmp.Or(result.Via, &result.Direct)
	return cmp.Or(printReport(s, output, result, report.Calibration), s.checkLimits(output, checked.Report))
}
