package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/replay"
	"tokbeat/ui/internal/export"
)

func (s *session) exportCommand() *cobra.Command {
	var f exportFlags
	var from inputFlags
	command := &cobra.Command{
		Use:   "export FILE...",
		Short: "Write streams as Markdown, a chart, an HTML page, CSV or recordings",
		Long: `Write a recording, a capture or a demo in another form:

  md         a summary of under 25 lines, for a pull request or for chat
  svg        the chart of the two rates, for a slide
  html       one page that replays the reply, with no script and no network
  csv        a row for each event
  recording  a file that replay opens

Credentials never reach any of them. --redact also removes the prompt and all
the reply's text.

A folder, several files or --stream all give a collection: md, html, csv with a
row for each stream, or a recording of each in the folder of -o. A load run
gives md, html, or csv with a row for each step. For a comparison, use
tokbeat compare A B -o FILE.`,
		Example: `  tokbeat export stall --format md
  tokbeat export two-rates -o rates.svg
  tokbeat export bursty --format html -o bursty.html
  tokbeat export stall --format recording --redact -o shareable.jsonl
  tokbeat export two-rates --format csv
  tokbeat export smooth stall cut --format recording --redact -o shareable
  tokbeat export shareable -o incident.html`,
		Args: argumentCount(1, math.MaxInt, "one or more files, folders or demos"),
		RunE: func(_ *cobra.Command, args []string) error { return s.export(args, from, f) },
	}
	const outputUsage = "`file` to write, a folder for many recordings, or - for standard output"
	f.register(command, []string{"md", "svg", "html", "csv", "recording"}, "-", outputUsage)
	from.register(command)
	return command
}

func (s *session) export(names []string, from inputFlags, f exportFlags) error {
	if err := f.chooseFormat(); err != nil {
		return err
	}
	switch input, err := s.openAll(names, from); {
	case err != nil:
		return err
	case f.format == "svg" && (input.IsCollection || input.Run != nil):
		return fmt.Errorf("the chart is of one stream; pick one from %s with --stream N", input.Streams.Name)
	case input.IsCollection:
		return s.exportCollection(input.Streams, f)
	case input.Run != nil && f.format != "recording":
		return s.exportRun(input.Streams.Name, *input.Run, f)
	default:
		return s.exportStream(input, f)
	}
}

func (s *session) exportStream(input replay.Input, f exportFlags) error {
	name, otherChoice := input.Streams.Name, orAllStreams
	if f.format == "svg" {
		otherChoice = ""
	}
	stream, err := onlyWholeStream(input, otherChoice)
	if err != nil {
		return err
	}
	if f.redact {
		stream = probe.Inspect(stream.Redacted())
	}
	r := stream.Report()
	s.sayRemarks(r)
	if err := export.CheckChart(r); err != nil && f.format == "svg" {
		return fmt.Errorf("%s: %w", name, err)
	}
	return s.writeExport(f, func(to io.Writer) error {
		switch f.format {
		case "md":
			return writeText(to, export.Markdown(name, r))
		case "svg":
			return export.SVG(to, name, r)
		case "html":
			return export.HTML(to, name, r)
		case "csv":
			return export.EventsCSV(to, r)
		}
		return writeRecording(to, r.Trace)
	})
}

func (s *session) exportRun(name string, record load.Record, f exportFlags) error {
	result, err := resultOfRun(record)
	if err != nil {
		return err
	}
	if f.redact {
		result = result.Redacted()
	}
	return s.writeExport(f, func(to io.Writer) error {
		switch f.format {
		case "md":
			return writeText(to, export.LoadMarkdown(name, result))
		case "html":
			return export.LoadHTML(to, name, result)
		}
		return export.LoadCSV(to, result)
	})
}

func (s *session) exportCollection(streams *probe.Collection, f exportFlags) error {
	form := collectionForm{write: export.CollectionHTML}
	switch f.format {
	case "recording":
		return s.exportRecordings(streams, f)
	case "csv":
		form = csvForm()
	case "md":
		form = textForm(export.CollectionMarkdown)
	}
	r, err := s.readCollection(streams, f.redact, form.visit)
	if err != nil {
		return err
	}
	s.sayUnreadable(streams.Unreadable())
	return s.writeExport(f, func(to io.Writer) error { return form.write(to, r) })
}

func (s *session) exportRecordings(streams *probe.Collection, f exportFlags) error {
	if f.to == "-" || strings.EqualFold(filepath.Ext(f.to), ".jsonl") && isMissing(f.to) {
		return errors.New("a recording holds one stream, so name a folder with -o, or pick one with --stream N")
	}
	batch, err := f.destination().OpenBatch()
	if err != nil {
		return err
	}
	defer batch.Close()
	r, err := s.readCollection(streams, f.redact, func(entry *probe.Entry, r *probe.Report) {
		batch.Add(entry, func(to io.Writer) error { return writeRecording(to, r.Trace) })
	})
	if err != nil {
		return err
	}
	s.sayUnreadable(streams.Unreadable())
	if err := batch.Commit(); errors.Is(err, os.ErrExist) {
		return fmt.Errorf("%w, or pass --force", err)
	} else if err != nil {
		return fileError(err)
	}
	s.say("wrote %s to %s", units.Count(r.Streams, "recording"), f.to)
	return nil
}
