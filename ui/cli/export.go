package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/replay"
	"tokbeat/ui/internal/export"
)

type exportFlags struct {
	format, to    string
	redact, force bool
	input         inputFlags
}

func (s *session) exportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export FILE",
		Short: "Write a stream as CSV, an HTML page or a recording",
		Long: `Write a recording, a capture or a demo in another form: CSV with a row for each
event, one HTML page that needs no network, or a recording. Credentials never
reach any of them. --redact also removes the prompt and all the reply's text.`,
		Example: `  tokbeat export bursty --format html -o bursty.html
  tokbeat export stall --format recording --redact -o shareable.jsonl
  tokbeat export two-rates --format csv`,
		Args: argumentCount(1, 1, "one file or demo"),
		RunE: func(_ *cobra.Command, args []string) error { return s.export(args[0], f) },
	}
	formats := []string{"csv", "html", "recording"}
	choiceFlag(command, &f.format, "format", "form to write (default: by the extension of -o)", formats)
	command.Flags().StringVarP(&f.to, "output", "o", "-", "`file` to write, or - for standard output")
	command.Flags().BoolVar(&f.redact, "redact", false, "remove all text, and unknown headers and fields")
	command.Flags().BoolVar(&f.force, "force", false, "overwrite the file")
	f.input.register(command)
	return command
}

func (s *session) export(path string, f exportFlags) error {
	byExtension := map[string]string{".csv": "csv", ".html": "html", ".htm": "html", ".jsonl": "recording"}
	if f.format = cmp.Or(f.format, byExtension[strings.ToLower(filepath.Ext(f.to))]); f.format == "" {
		return errors.New("export needs --format csv, html or recording, or an -o that ends in .csv, .html or .jsonl")
	}
	name, stream, err := s.openStream(path, f.input)
	if err != nil {
		return err
	}
	if f.redact {
		stream = probe.Inspect(stream.Redacted())
	}
	r := stream.Report()
	s.sayRemarks(r)
	write := func(to io.Writer) (err error) {
		buffered := bufio.NewWriter(to)
		switch f.format {
		case "csv":
			err = export.EventsCSV(buffered, r)
		case "html":
			err = export.HTML(buffered, name, r)
		default:
			err = writeRecording(buffered, r.Trace)
		}
		return cmp.Or(err, buffered.Flush())
	}
	if f.to == "-" {
		return outputError(write(s.stdout))
	}
	return fileError(replay.Destination{Path: f.to, Overwrite: f.force}.WriteFile(write))
}
