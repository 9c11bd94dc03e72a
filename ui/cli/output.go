package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/replay"
	"tokbeat/ui/internal/report"
)

// outputFlags choose between the screen and a report, and make a report a check.
type outputFlags struct {
	json, plain bool
	slo         probe.SLO
	failOn      []string
}

func (f *outputFlags) registerFormats(command *cobra.Command) {
	command.Flags().BoolVar(&f.plain, "plain", false, "print a text report, even on a terminal")
	command.Flags().BoolVar(&f.json, "json", false, "print the report as JSON")
}

func (f *outputFlags) register(command *cobra.Command) {
	f.registerFormats(command)
	command.Flags().Var(&parsedFlag{"limits", "", func(text string) error {
		more, err := probe.ParseSLO(text)
		f.slo = append(f.slo, more...)
		return err
	}}, "slo", "limits to meet, such as ttft=500ms,tpot=50ms,gap=250ms,e2e=10s")
	ids := slices.Concat(probe.FindingIDs(), probe.CollectionFindingIDs())
	findingID := func(id string) (string, error) { return id, oneOf(id, ids) }
	listFlag(command, &f.failOn, "fail-on", "findings that give exit status 3, such as buffered,stall", findingID)
	complete(command, "fail-on", ids)
}

// print writes a report to standard output.
func (s *session) print(text string) error {
	_, err := io.WriteString(s.stdout, text)
	return outputError(err)
}

func writeBuffered(to io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriter(to)
	return cmp.Or(write(buffered), buffered.Flush())
}

// outputError gives a failed write its exit status. A reader that has had enough, such as head, is no error.
func outputError(err error) error {
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return exitError{exitFailed, fmt.Errorf("cannot write the output: %w", err)}
}

// fileError tells a write that failed from a path that cannot be used, which is the user's mistake.
func fileError(err error) error {
	if _, ok := errors.AsType[replay.WriteError](err); ok {
		return outputError(err)
	}
	return err
}

// encodeJSON also escapes the characters that JSON allows and a terminal acts on.
func encodeJSON[T any](value T, indent string) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // only a figure that is not a number could cause it, and the property tests rule that out
	}
	return terminalEscaper().Replace(encoded.String())
}

// terminalEscaper escapes DEL, the C1 controls, and the characters that change the direction of text.
var terminalEscaper = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for _, span := range [][2]rune{{0x7f, 0x9f}, {0x202a, 0x202e}, {0x2066, 0x2069}} {
		for r := span[0]; r <= span[1]; r++ {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...)
})

// An escapingWriter applies terminalEscaper to JSON. Each write must hold whole characters.
type escapingWriter struct{ to io.Writer }

func (w escapingWriter) Write(data []byte) (int, error) {
	if _, err := io.WriteString(w.to, terminalEscaper().Replace(string(data))); err != nil {
		return 0, err
	}
	return len(data), nil
}

// printReport prints a result as JSON if that was asked for, and else as text.
func printReport[T any](s *session, f outputFlags, result T, text func(T) string) error {
	if f.json {
		return s.print(encodeJSON(result, "  "))
	}
	return s.print(text(result))
}

func (s *session) printStream(f outputFlags, name string, r *probe.Report) error {
	return printReport(s, f, r, func(r *probe.Report) string { return report.Text(name, r) })
}

// reportLive prints a live stream's report, if a response began, and gives its exit status.
func (s *session) reportLive(f outputFlags, name string, r *probe.Report) error {
	var printErr error
	if r.Trace.Response != nil || len(r.Trace.Reads) > 0 {
		printErr = s.printStream(f, name, r)
	}
	if err := cmp.Or(streamFailure(r), printErr); err != nil {
		return err
	}
	return s.checkLimits(f, r)
}
