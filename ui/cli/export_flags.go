package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/replay"
)

// exportFlags say in what form something is written, and where.
type exportFlags struct {
	format, to string
	redact     bool
	isForced   func() bool // reads --force, which a command may share with --record
	formats    []string    // those that the command can write
}

var formatsByExtension = map[string]string{
	".md": "md", ".markdown": "md", ".svg": "svg", ".html": "html", ".htm": "html", ".csv": "csv",
	".jsonl": "recording",
}

func (f *exportFlags) register(command *cobra.Command, formats []string, defaultOutput, outputUsage string) {
	f.formats = formats
	choiceFlag(command, &f.format, "format", "form to write (default: by the extension of -o)", formats)
	command.Flags().StringVarP(&f.to, "output", "o", defaultOutput, outputUsage)
	command.Flags().BoolVar(&f.redact, "redact", false, "remove all text, and unknown headers and fields")
	if shared := command.Flags().Lookup("force"); shared != nil {
		shared.Usage = "overwrite what --record or -o names"
	} else {
		command.Flags().Bool("force", false, "overwrite what -o names")
	}
	f.isForced = func() bool { return command.Flags().Lookup("force").Value.String() == "true" }
}

// chooseFormat goes by the extension of -o, unless --format was given.
func (f *exportFlags) chooseFormat() error {
	f.format = cmp.Or(f.format, formatsByExtension[strings.ToLower(filepath.Ext(f.to))])
	if slices.Contains(f.formats, f.format) {
		return nil
	}
	const needsFormat = "give --format, or an -o with the extension of a format: %s"
	return fmt.Errorf(needsFormat, strings.Replace(strings.Join(f.formats, ", "), "recording", "recording (.jsonl)", 1))
}

func (f exportFlags) destination() replay.Destination {
	return replay.Destination{Path: f.to, Overwrite: f.isForced()}
}

// tryDestination fails as writeExport would for a file that may not or cannot be written, and changes nothing.
func (f exportFlags) tryDestination() error {
	info, err := os.Stat(f.to)
	if f.to == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular() { // Closing a pipe would end its reader.
		return nil
	}
	onlyTrying := errors.New("only trying") // A write that fails leaves the file as it was.
	if err := f.destination().WriteFile(func(io.Writer) error { return onlyTrying }); !errors.Is(err, onlyTrying) {
		return err
	}
	return nil
}

// writeExport sends what write produces to the file of -o, or to standard output.
func (s *session) writeExport(f exportFlags, write func(io.Writer) error) error {
	if f.to == "-" {
		return outputError(writeBuffered(s.stdout, write))
	}
	return fileError(f.destination().WriteFile(func(to io.Writer) error { return writeBuffered(to, write) }))
}

func writeText(to io.Writer, text string) error {
	_, err := io.WriteString(to, text)
	return err
}
