package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/export"
)

// comparisonExportFlags ask for a comparison as a page or a summary, in place of the screen and the report.
type comparisonExportFlags struct{ exportFlags }

// register must come after that of --record, whose --force then covers -o too.
func (f *comparisonExportFlags) register(command *cobra.Command) {
	f.exportFlags.register(command, []string{"md", "html"}, "", "`file` to write the comparison to")
}

// isWanted reports whether -o or --format was given.
func (f comparisonExportFlags) isWanted() bool { return f.to != "" || f.format != "" }

// check settles the format and tries the destination, so that no request is sent for a file that cannot be written.
func (f *comparisonExportFlags) check(output outputFlags) error {
	switch {
	case !f.isWanted() && f.redact:
		return errors.New("--redact applies to what -o or --format writes, so give one of those")
	case !f.isWanted():
		return nil
	case output.json || output.plain:
		return errors.New("choose between a report, with --json or --plain, and an export, with -o or --format")
	case f.to == "":
		f.to = "-"
	}
	if err := f.chooseFormat(); err != nil {
		return err
	}
	return f.tryDestination()
}

// exportComparison needs flags that have passed check.
func (s *session) exportComparison(comparison study.Comparison, names [2]string, f comparisonExportFlags) error {
	return s.writeExport(f.exportFlags, func(to io.Writer) error {
		if f.format == "md" {
			return writeText(to, export.ComparisonMarkdown(comparison, names))
		}
		return export.ComparisonHTML(to, comparison, names)
	})
}

func redactReports(reports []*probe.Report) (redacted []*probe.Report) {
	for _, r := range reports {
		redacted = append(redacted, probe.Inspect(probe.Inspect(r.Trace).Redacted()).Report())
	}
	return redacted
}
