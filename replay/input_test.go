package replay_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/replay"
)

// notedTrace is a complete stream that its note tells apart from others.
func notedTrace(note string) probe.Trace {
	return probe.Trace{
		Header: probe.Header{Note: note, Tokenizer: "cl100k_base"},
		Reads:  []probe.Read{{Data: `data: {"choices":[{"delta":{"content":"Hi"}}]}` + "\n\ndata: [DONE]\n\n"}},
		End:    &probe.End{Cause: probe.EOF},
	}
}

func inputOf(traces ...probe.Trace) replay.Input {
	streams := &probe.Collection{Name: "calls.log"}
	for _, trace := range traces {
		streams.AddStored(probe.Entry{}, func() (probe.Trace, error) { return trace, nil })
	}
	return replay.Input{Streams: streams}
}

func headersOf(t *testing.T, input replay.Input) (headers []probe.Header) {
	t.Helper()
	for _, entry := range input.Streams.Entries() {
		trace, err := entry.Trace()
		if err != nil {
			t.Fatal(err)
		}
		headers = append(headers, trace.Header)
	}
	return headers
}

func TestPickCountsFromOne(t *testing.T) {
	input := inputOf(notedTrace("first"), notedTrace("second"))
	picked, err := input.Pick(2)
	if headers := headersOf(t, picked); err != nil || len(headers) != 1 || headers[0].Note != "second" {
		t.Errorf("stream 2 is %+v, %v", headers, err)
	}
	for number, want := range map[int]string{
		0: "calls.log has no stream 0: it holds 2",
		3: "calls.log has no stream 3: it holds 2",
	} {
		if _, err := input.Pick(number); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOverridesLeaveTheTokenizerOfARedactedStream(t *testing.T) {
	redacted := notedTrace("second")
	redacted.Header.Redaction = &probe.Redaction{}
	input := inputOf(notedTrace("first"), redacted)
	headers := headersOf(t, input.With(replay.Overrides{Dialect: "gemini", Tokenizer: "r50k_base"}))
	if got := headers[0]; got.Dialect != "gemini" || got.Tokenizer != "r50k_base" || got.Note != "first" {
		t.Errorf("the plain stream's header is %+v", got)
	}
	if got := headers[1]; got.Dialect != "gemini" || got.Tokenizer != "cl100k_base" {
		t.Errorf("the redacted stream's header is %+v", got)
	}
	if original := headersOf(t, input)[0]; original.Dialect != "" {
		t.Errorf("the original's dialect became %q", original.Dialect)
	}
}

// recordedRun makes a load run's folder, with a warm-up request and a request of the second step.
func recordedRun(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run")
	folder, err := replay.Destination{Path: path}.OpenFolder(func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	runner := &load.Runner{}
	finish, err := folder.RecordRun(runner, load.Plan{Model: "small"})
	if err != nil {
		t.Fatal(err)
	}
	notedTrace("warm-up").Play(runner.Record(0, 1, true))
	notedTrace("measured").Play(runner.Record(1, 2, false))
	finish("cancelled")
	return path
}

func TestARecordedRunOpensByItsFolderOrItsRunFile(t *testing.T) {
	folder := recordedRun(t)
	for _, path := range []string{folder, filepath.Join(folder, replay.RunFile)} {
		input, err := replay.OpenInput(path, replay.Options{})
		if err != nil || input.Run == nil || input.Run.Plan.Model != "small" || input.Run.Stop != "cancelled" {
			t.Fatalf("%s: %+v, %v", path, input.Run, err)
		}
		entries, headers := input.Streams.Entries(), headersOf(t, input)
		if len(headers) != 2 || headers[1].Note != "measured" {
			t.Fatalf("%s: the requests are %+v", path, headers)
		}
		if first, second := entries[0].InRun, entries[1].InRun; !first.Warmup || second.Step != 1 {
			t.Errorf("%s: their places in the run are %+v and %+v", path, first, second)
		}
	}
}

func TestOpenRunStillListsTheRequests(t *testing.T) {
	record, err := replay.OpenRun(os.DirFS(recordedRun(t)), "run")
	requests := record.Requests
	if err != nil || len(requests) != 2 || !requests[0].Warmup || requests[1].Step != 1 {
		t.Fatalf("got %+v, %v", requests, err)
	}
	if trace, err := requests[1].Open(); err != nil || trace.Header.Note != "measured" {
		t.Errorf("the second request is %+v, %v", trace.Header, err)
	}
}

func TestAFolderThatHoldsARunIsRefusedUnlessItMayBeOverwritten(t *testing.T) {
	to := replay.Destination{Path: recordedRun(t)}
	record := func() error {
		folder, _ := to.OpenFolder(func(err error) { t.Error(err) })
		defer folder.Close()
		_, err := folder.RecordRun(&load.Runner{}, load.Plan{})
		return err
	}
	if err := record(); err == nil || !strings.Contains(err.Error(), "holds a run") {
		t.Errorf("without Overwrite: %v", err)
	}
	to.Overwrite = true
	err := record()
	if files, _ := os.ReadDir(to.Path); err != nil || len(files) != 1 {
		t.Errorf("with Overwrite, only the new run's description should be left: %v, %v", files, err)
	}
}
