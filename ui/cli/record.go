package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/replay"
)

// recordFlags say where to keep streams as they arrive.
type recordFlags struct {
	path  string
	force bool
}

func (f *recordFlags) register(command *cobra.Command, usage string) {
	command.Flags().StringVar(&f.path, "record", "", usage)
	command.Flags().BoolVar(&f.force, "force", false, "overwrite what --record names")
}

func (f recordFlags) destination() replay.Destination {
	return replay.Destination{Path: f.path, Overwrite: f.force, Version: version()}
}

// closeRecordings only warns of a recording that failed, because the measurement still stands.
func (s *session) closeRecordings(recordings *replay.FileSeries) {
	if err := recordings.Close(); err != nil {
		s.warn(err)
	}
}

// writeRecording also escapes the characters that JSON allows and a terminal acts on.
func writeRecording(to io.Writer, trace probe.Trace) error {
	var lines strings.Builder
	if err := replay.Write(&lines, trace, version()); err != nil {
		return err
	}
	_, err := terminalEscaper().WriteString(to, lines.String())
	return err
}
