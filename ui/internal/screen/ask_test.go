package screen

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
)

// tenTokens answers with a token every 100 ms, once a model has been picked.
func tenTokens(ctx context.Context, o client.Options, call client.Call, stream *probe.Stream) error {
	if o.Model == "" {
		return &client.ModelChoiceError{Models: []string{"small", "large"}}
	}
	t0 := time.Now()
	call.Started(t0)
	stream.Begin(probe.Header{Request: probe.Request{Model: o.Model + " at " + o.URL}})
	for i := 0; i < 10 && ctx.Err() == nil; i++ {
		time.Sleep(100 * time.Millisecond)
		stream.Read(probe.Read{At: time.Since(t0), Data: chatEvent(call.Prompt)})
	}
	if ctx.Err() == nil {
		stream.Read(probe.Read{At: time.Since(t0), Data: doneEvent})
	}
	stream.End(probe.End{At: time.Since(t0), Cause: probe.Cancelled})
	return nil
}

func TestAskingFromTheStartScreen(t *testing.T) {
	t.Chdir(t.TempDir())
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Asker: Asker{Send: tenTokens}}, (*App).Start)
		d.keys("quiz", "enter").shows(t, "Where should it go?")
		d.keys("host", "enter").shows(t, "Which one?")
		d.keys("down", "enter", "space").shows(t, "large at host", "still capturing")
		d.wait(time.Minute).shows(t, "~1 estimate").keys("G").shows(t, "10.0 tok/s", "~10 estimate")
		d.keys("s", "enter").shows(t, "Saved tokbeat-")
		saved, _ := filepath.Glob("*.jsonl")
		if traces, err := replay.Open(saved[0], replay.Options{}); err != nil || len(traces[0].Reads) != 11 {
			t.Errorf("the saved recording: %v", err)
		}
		d.keys("e", "zes", "enter", "x").wait(time.Minute).shows(t, "(2/2)", "quizzes", "Cancelled")
		d.keys("p").shows(t, "(1/2)", "no quizzes")
	})
}

// behindCompression streams 20 words, but holds them all if compression is asked for.
func behindCompression(_ context.Context, _ client.Options, call client.Call, stream *probe.Stream) error {
	t0, headers := time.Now(), map[string]string{"vary": "Accept-Encoding", "x-powered-by": "Express"}
	call.Started(t0)
	request := probe.Request{Headers: map[string]string{"accept-encoding": call.AcceptEncoding}}
	stream.Begin(probe.Header{Request: request})
	gap := 50 * time.Millisecond
	if strings.Contains(call.AcceptEncoding, "gzip") {
		time.Sleep(20 * gap)
		headers["content-encoding"], gap = "gzip", 0
	}
	stream.Respond(probe.Response{Status: 200, Headers: headers})
	for i := range 20 {
		time.Sleep(gap)
		stream.Read(probe.Read{At: time.Since(t0), Data: chatEvent(strconv.Itoa(i))})
	}
	stream.Read(probe.Read{At: time.Since(t0), Data: doneEvent})
	stream.End(probe.End{At: time.Since(t0), Cause: probe.EOF})
	return nil
}

func TestSendingAgainAsABrowser(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		ask := func(a *App) { a.Ask(client.Call{Prompt: "Hi"}, "Hi") }
		d := drive(t.Context(), Config{Asker: Asker{Send: behindCompression}}, ask)
		d.keys("b").shows(t, "Wait for this reply").wait(time.Minute).keys("1").shows(t, "✓ Smooth", "b as a browser")
		d.keys("b").wait(time.Minute).shows(t, "compare", "B delivers everything at once", "B as a browser")
		d.keys("esc").shows(t, "as a browser (2/2)", "✗ Buffered").keys("5").shows(t, "In Express, call res.flush()")
		d.keys("b").wait(time.Minute).shows(t, "A delivers everything at once", "B uncompressed")
		drive(t.Context(), Config{}, demos("smooth")).wait(time.Minute).keys("b").shows(t, "ask --from FILE --browser")
	})
}
