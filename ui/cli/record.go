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

// recordingFailed keeps the first error only, since a full disk fails every recording. The measurement goes on, and
// Run tells of the error and fails when the command has ended.
func (s *session) recordingFailed(err error) { s.recordingError.CompareAndSwap(nil, &err) }

// closeRecordings names the files if there are several, since the later ones took whichever numbers were free.
func (s *session) closeRecordings(recordings *replay.FileSeries) {
	if paths := recordings.Close(); len(paths) > 1 {
		s.say("the runs are recorded in %s", strings.Join(paths, ", "))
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
