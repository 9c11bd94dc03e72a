package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tokbeat/probe"
)

func fullTrace() probe.Trace {
	return probe.Trace{
		Header: probe.Header{
			Started: time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC), Clock: probe.ClockKernel, Origin: probe.OriginRequest, Dialect: "ollama",
			Tokenizer: "cl100k_base", Note: "n", Remarks: []string{"r"},
			Request: probe.Request{URL: "http://h/x", Model: "m", Dialect: "ollama", Headers: map[string]string{"accept": "*"}, Body: `{"a":"<b>"}`},
		},
		Response: &probe.Response{
			At: 1_000_001, Status: 200, Proto: "HTTP/2", Headers: map[string]string{"content-encoding": "gzip", "content-length": "1", "x-request-id": "7"},
			Connection: &probe.Connection{DNS: 1, Connect: 2, TLS: 3, Reused: true, Proxied: true, TLSVersion: "TLS 1.3"},
		},
		Reads: []probe.Read{{At: 2e6, Data: "caf\xc3", Lag: 5000}, {At: 2e6, WireBytes: 10}, {At: 86_400_123_456_789, Data: "\xa9\n"}},
		End:   &probe.End{At: 86_400_223_456_789, Cause: probe.Reset, Detail: "d"},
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
	clean := encoded(fullTrace())
	for name, file := range map[string]string{
		"as written": clean, "CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", "\n\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"pasted": "Here it is:\n```json\n" + clean + "```\nThanks\n", "another date format": strings.Replace(clean, "T03:04:05.000000006Z", " 04:04:05.000000006+0100", 1),
		"gzipped":                gzipOf(clean),
		"later fields and lines": strings.ReplaceAll(clean, "}\n", `,"novel":[1]}`+"\n"+`{"t_ms":0,"novel":1}`+"\n"),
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
		if err != nil || len(trace.Reads) != max(0, whole-2) || !strings.Contains(fmt.Sprint(trace.Header.Remarks), "was cut") {
			t.Fatalf("cut at %d: %d reads, %q, %v", cut, len(trace.Reads), trace.Header.Remarks, err)
		}
	}
}

func TestBadRecordingsNameTheCause(t *testing.T) {
	const first, data = `{"tokbeat":1}` + "\n", `{"t_ms":5,"data":"x"}` + "\n"
	for file, want := range map[string]string{
		"":                                       "f: the file is empty",
		`{"tokbeat":2,"started":7}`:              "f:1: this is a recording of format 2",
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
	// A gzip file may have many members. Each here is a comment of 1 MiB, which is read and not kept.
	_, packed := read(gzipOf(`{"tokbeat":1}`+"\n") + strings.Repeat(gzipOf("#"+strings.Repeat("x", 1<<20-2)+"\n"), 256))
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

func TestARecorderWritesEachLineAtOnceAndStopsAtAFault(t *testing.T) {
	var disk fullDisk
	recorder := NewRecorder(&disk, "")
	if fullTrace().Play(recorder); disk.writes != 3 || !errors.Is(recorder.Err(), io.ErrShortWrite) {
		t.Errorf("%d writes, %v", disk.writes, recorder.Err())
	}
}

// A timedWriter notes when each write came.
type timedWriter struct {
	*httptest.ResponseRecorder
	began time.Time
	times []time.Duration
}

func (w *timedWriter) WriteString(text string) (int, error) {
	w.times = append(w.times, time.Since(w.began))
	return w.ResponseRecorder.WriteString(text)
}

func TestAServerKeepsTheTimingAndDropsStaleHeaders(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		trace := fullTrace()
		trace.End.Cause = probe.EOF
		w, request := &timedWriter{ResponseRecorder: httptest.NewRecorder(), began: time.Now()}, httptest.NewRequest(http.MethodPost, "/any", nil)
		request.Header.Set("Origin", "http://localhost:5173")
		(&Server{Trace: trace}).ServeHTTP(w, request)
		if want := []time.Duration{2e6, 2e6, 86_400_123_456_789}; !reflect.DeepEqual(w.times, want) || time.Since(w.began) != trace.End.At || w.Body.String() != "café\n" {
			t.Errorf("%q at %v, ending at %v", w.Body, w.times, time.Since(w.began))
		}
		if h := w.Header(); h.Get("Content-Encoding")+h.Get("Content-Length") != "" || h.Get("X-Request-Id") != "7" || h.Get("Access-Control-Allow-Origin") != "http://localhost:5173" {
			t.Errorf("headers %v", h)
		}
	})
}

func TestAServerKeepsOtherSitesOut(t *testing.T) {
	w, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodOptions, "/", nil)
	request.Header.Set("Origin", "https://localhost.example")
	if (&Server{}).ServeHTTP(w, request); w.Header().Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("headers %v", w.Header())
	}
}
