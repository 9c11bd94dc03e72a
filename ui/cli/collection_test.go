package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

func TestAStreamInACollectionHasItsOwnReportWithoutTheBulk(t *testing.T) {
	whole := tokbeat("demo", "agent", "--json").expect(t, 0).stdout
	got := decode[map[string]any](t, gjson.Get(whole, "streams.3").Raw)
	want := decode[map[string]any](t, tokbeat("replay", "agent", "--stream", "4", "--json").expect(t, 0).stdout)
	for _, field := range []string{"events", "answer", "reasoning", "tools"} {
		delete(want, field)
	}
	if _, isNumber := got["start_ms"].(float64); !isNumber {
		t.Errorf("start_ms is %v", got["start_ms"])
	}
	want["name"], want["number"], want["start_ms"] = "call 4", 4.0, got["start_ms"]
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestACollectionsNamesCannotActOnATerminal(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"a\u202e\u009b.log": word, "b\u202e\u009b.txt": "no stream"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{"replay", "replay --json", "replay --csv", "export --format html"} {
		out := tokbeat(append(strings.Fields(args), folder)...).expect(t, 0)
		if strings.ContainsAny(out.stdout+out.stderr, "\u202e\u009b") {
			t.Errorf("%v printed a control character", args)
		}
	}
	if first := gjson.Get(tokbeat("replay", folder, "--json").stdout, "streams.0"); first.Get("name").Str !=
		"a\u202e\u009b.log" || first.Get("start_ms").Raw != "null" {
		t.Errorf("the first stream is %.100s", first.Raw)
	}
}

// finishedCalls returns live streams with a TTFT of 200 ms that were cut. Only the last is still in memory.
func finishedCalls(count int, finished visitor) *probe.Collection {
	streams := &probe.Collection{MemoryLimit: 1}
	for range count {
		stream := probe.Inspect(probe.Trace{
			Reads: []probe.Read{{At: 200 * time.Millisecond, Data: word}},
			End:   &probe.End{At: time.Second, Cause: probe.EOF},
		})
		entry, r := streams.AddLive(probe.Entry{Name: "call", Stream: stream}), stream.Report()
		if streams.Finish(entry, r); finished != nil {
			finished(entry, r)
		}
	}
	return streams
}

func showOffScreen(ctx context.Context, streams *probe.Collection, play playFlags) (stdout string, err error) {
	var out, stderr strings.Builder
	err = (&session{ctx: ctx, stdout: &out, stderr: &stderr}).presentCollection(streams, play, nil)
	return out.String(), err
}

func withSLO(text string) (play playFlags) {
	play.slo, _ = probe.ParseSLO(text)
	return play
}

func TestAStreamThatLeftMemoryDoesNotPassUnchecked(t *testing.T) {
	play := withSLO("ttft=1s")
	play.json, play.failOn = true, []string{"truncated"}
	stdout, err := showOffScreen(t.Context(), finishedCalls(2, nil), play)
	for _, want := range []string{"call 1: it can no longer be opened", "call 2: truncated was found", "2 of 2"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q is not in: %v", want, err)
		}
	}
	if !gjson.Valid(stdout) || gjson.Get(stdout, "streams.#(unavailable)#.name").Raw != `["call 1"]` {
		t.Errorf("the JSON:\n%s", stdout)
	}
}

func TestAStreamThatWasCheckedAsItFinishedKeepsItsResult(t *testing.T) {
	show := func(limit string) error {
		checks := newStreamChecks(withSLO(limit).outputFlags)
		return checks.conclude(finishedCalls(60, checks.add).Report())
	}
	if err := show("ttft=1s"); err != nil {
		t.Error(err)
	}
	lines := strings.Split(fmt.Sprint(show("ttft=100ms")), "\n"+messagePrefix)
	if len(lines) != 51 || lines[49] != "call 50: ttft was 200 ms, over its limit of 100ms" ||
		lines[50] != "60 of 60 streams missed a limit; the first 50 are named" {
		t.Errorf("the lines: %q", lines)
	}
}

func TestAnInterruptedReadPrintsNothing(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	streams := &probe.Collection{}
	streams.AddFile("a", func() ([]probe.Trace, error) {
		interrupt()
		return []probe.Trace{{}}, nil
	})
	if stdout, err := showOffScreen(ctx, streams, playFlags{}); !errors.Is(err, context.Canceled) || stdout != "" {
		t.Errorf("%v, and printed %q", err, stdout)
	}
}

func TestASpoolGivesBackWhatWasPutWithOrWithoutADisk(t *testing.T) {
	part := func(id int) []byte { return bytes.Repeat([]byte{byte(id)}, maxSpooledInMemory/3+id) }
	folder := t.TempDir()
	for _, temporary := range []string{folder, filepath.Join(folder, "missing")} {
		t.Setenv("TMPDIR", temporary)
		var parts spool
		for id := 7; id > 0; id-- {
			parts.put(id, func() ([]byte, error) { return part(id), nil })
		}
		for id := 1; id <= 7; id++ {
			if got, err := parts.get(id); err != nil || !bytes.Equal(got, part(id)) {
				t.Errorf("in %s, part %d has %d bytes: %v", temporary, id, len(got), err)
			}
		}
		parts.close()
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
