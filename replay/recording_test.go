package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// fullTrace has every field that a stream of bytes can have.
func fullTrace() probe.Trace {
	return probe.Trace{
		Header: probe.Header{
			Started:   time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC),
			Clock:     probe.ClockKernel,
			Origin:    probe.OriginRequest,
			Tick:      10 * time.Millisecond,
			Dialect:   "ollama",
			Tokenizer: "cl100k_base",
			Note:      "n",
			Remarks:   []string{"r"},
			Request: probe.Request{
				URL:     "http://h/x",
				Model:   "m",
				Dialect: "ollama",
				Headers: map[string]string{"accept": "*"},
				Body:    `{"a":"<b>"}`,
			},
		},
		Response: &probe.Response{
			At:         1_000_001,
			Status:     200,
			Proto:      "HTTP/2",
			Headers:    map[string]string{"content-encoding": "gzip", "content-length": "1", "x-request-id": "7"},
			Connection: &probe.Connection{DNS: 1, Connect: 2, TLS: 3, Reused: true, Proxied: true, TLSVersion: "1.3"},
		},
		Reads: []probe.Read{
			{At: 2e6, Data: "caf\xc3", Lag: 5000},
			{At: 2e6, WireBytes: 10},
			{At: 86_400_123_456_789, Data: "\xa9\n"},
		},
		End: &probe.End{At: 86_400_223_456_789, Cause: probe.Reset, Detail: "d"},
	}
}

func encoded(trace probe.Trace) string {
	var file bytes.Buffer
	_ = Write(&file, trace, "test")
	return file.String()
}

func read(content string) (probe.Trace, error) {
	traces, err := Read(strings.NewReader(content), "f", Options{})
	if err != nil {
		return probe.Trace{}, err
	}
	return traces[0], nil
}

func TestARecordingKeepsEverything(t *testing.T) {
	const laterFields = `,"novel":[1]}` + "\n" + `{"t_ms":0,"novel":1}` + "\n"
	clean := encoded(fullTrace())
	for name, file := range map[string]string{
		"as written":                 clean,
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":                     utf16(clean),
		"blank lines":                "\n" + strings.ReplaceAll(clean, "\n", "\n\n"),
		"comments":                   strings.ReplaceAll(clean, "\n", "\n# one\n// two\n"),
		"pasted":                     "Here it is:\n```json\n" + clean + "```\nThanks\n",
		"another date format":        strings.Replace(clean, "T03:04:05.000000006Z", " 04:04:05.000000006+0100", 1),
		"gzipped":                    gzipOf(clean),
		"later fields and lines":     strings.ReplaceAll(clean, "}\n", laterFields),
	} {
		if got, err := read(file); err != nil || !reflect.DeepEqual(got, fullTrace()) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestACutRecordingOpensUpToItsLastWholeLine(t *testing.T) {
	file := encoded(fullTrace())
	for cut := strings.Index(file, "\n"); cut < len(file)-1; cut++ {
		trace, err := read(file[:cut])
		whole := strings.Count(file[:cut+1], "\n")
		saysSo := strings.Contains(fmt.Sprint(trace.Header.Remarks), "was cut")
		if err != nil || len(trace.Reads) != max(0, whole-2) || !saysSo {
			t.Fatalf("cut at %d: %d reads, %q, %v", cut, len(trace.Reads), trace.Header.Remarks, err)
		}
	}
}

func TestBadRecordingsNameTheCause(t *testing.T) {
	const first, data = `{"tokbeat":1}` + "\n", `{"t_ms":5,"data":"x"}` + "\n"
	const firstOfEvents = `{"tokbeat":2,"unit":"event"}` + "\n"
	for file, want := range map[string]string{
		"":                                       "f: the file is empty",
		`{"tokbeat":3,"started":7}`:              "f:1: this is a recording of format 3",
		`{"tokbeat":1,"no`:                       "f:1: the recording's first line is cut",
		`{"tokbeat":1,"clock":"sundial"}`:        `f:1: unknown clock "sundial"`,
		"[\n  {\n    \"tokbeat\": 1\n  }\n]":     "f:2: the recording's first line is cut, or is not one whole",
		first + "oops\n" + data:                  "f:2: the line is not valid JSON",
		first + `{"t_ms":"5","data":"x"}`:        "f:2: t_ms cannot be a JSON string",
		first + data + `{"t_ms":4,"data":""}`:    "f:3: t_ms goes back from 5 to 4",
		first + `{"t_ms":1.7e12,"data":""}`:      "f:2: t_ms is 1.7e+12",
		first + data + `{"data":"x"}`:            "f:3: some reads have t_ms and some do not",
		first + data + `{"t_ms":9,"status":200}`: "f:3: the status comes after the first read",
		first + `{"status":0.5}`:                 "f:2: 0.5 is no HTTP status",
		first + `{"status":99}`:                  "f:2: 99 is no HTTP status",
		first + `{"status":1000}`:                "f:2: 1000 is no HTTP status",
		first + `{"t_ms":-1,"data":""}`:          "f:2: t_ms is -1;",
		first + `{"end":"eof"}` + "\n" + data:    "f:3: the stream has already ended",
		`{"tokbeat":"1"}`:                        "f:1: tokbeat cannot be a JSON string",
		`{"tokbeat":1,"origin":"boot"}`:          `f:1: unknown origin "boot"`,
		`{"tokbeat":2,"unit":"word"}`:            `f:1: unknown unit "word"`,
		`{"tokbeat":2}`:                          "f:1: a recording of format 2 must name its unit",
		`{"tokbeat":2,"unit":null}`:              "f:1: a recording of format 2 must name its unit",
		`{"tokbeat":2,"unit":7}`:                 `f:1: unknown unit "7"`,
		firstOfEvents + `{"tokens":"2"}`:         "f:2: tokens cannot be a JSON string",
		first + data + first:                     "f:3: a second recording starts here",
		data + data:                              `f:1: this looks like a recording without its first line`,
	} {
		if _, err := read(file); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestAFilePastTheLimitIsRefused(t *testing.T) {
	sparse := filepath.Join(t.TempDir(), "large")
	if err := errors.Join(os.WriteFile(sparse, nil, 0o600), os.Truncate(sparse, 256<<20+1)); err != nil {
		t.Fatal(err)
	}
	_, onDisk := Open(sparse, Options{})
	// A gzip file may have many members. Each here is a comment of 1 MiB.
	member := gzipOf("#" + strings.Repeat("x", 1<<20-2) + "\n")
	_, packed := read(gzipOf(`{"tokbeat":1}`+"\n") + strings.Repeat(member, 256))
	for _, err := range []error{onDisk, packed} {
		if !strings.Contains(fmt.Sprint(err), "the file is larger than the limit of 256 MiB") {
			t.Error(err)
		}
	}
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.writes++; d.writes > 2 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestARecorderWritesEachLineAtOnceAndStopsAtAnError(t *testing.T) {
	var disk fullDisk
	recorder := NewRecorder(&disk, "")
	if fullTrace().Play(recorder); disk.writes != 3 || !errors.Is(recorder.Err(), io.ErrShortWrite) {
		t.Errorf("%d writes, %v", disk.writes, recorder.Err())
	}
}

func TestARecordingSaysWhereItWasCut(t *testing.T) {
	const start = `{"tokbeat":1}` + "\n" + `{"t_ms":5,"data":"x"}` + "\n"
	for file, want := range map[string]string{
		start:           "cut before its end line",
		start + "```\n": "cut before its end line",
		start + `{"t_`:  "cut in the middle of a line",
	} {
		if r := imported(t, file, Options{}); !hasRemark(r, want) {
			t.Errorf("%q: %q", file, r.Remarks)
		}
	}
}

func TestARecordingWithNoTimes(t *testing.T) {
	const want = `{"tokbeat":1,"version":"test","clock":"none"}
{"data":"x"}
{"end":"eof"}
`
	for _, file := range []string{
		strings.Replace(want, `,"clock":"none"`, "", 1),
		strings.Replace(want, `{"data"`, `{"t_ms":-1,"data"`, 1),
	} {
		if trace, err := read(file); err != nil || encoded(trace) != want {
			t.Errorf("%q: %s, %v", file, encoded(trace), err)
		}
	}
}
