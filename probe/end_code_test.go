package probe

import (
	"strings"
	"testing"
)

// Recordings hold these details word for word, so none of them may be changed to suit a new wording.
func TestTheDetailsThatRecordingsHoldKeepTheirCodesAndAdvice(t *testing.T) {
	const noServer = "Check that the server is running"
	for _, c := range []struct {
		detail string
		code   EndCode
		advice string
	}{
		{"the recording is cut", EndRecordingCut, noServer},
		{"out of file descriptors; raise the limit with ulimit -n, or run fewer streams", EndOutOfFiles, noServer},
		{"the response headers are larger than the limit of 1 MiB", EndOverLimit, "Ask for a shorter reply"},
		{"the server turned the request away unprocessed (HTTP/2 GOAWAY)", EndUnprocessed, "safe to send again"},
		{"the server does not speak TLS; try http://", EndTLSSetup, noServer},
		{"connection refused by 127.0.0.1:9", NoEndCode, noServer},
	} {
		end := End{Cause: Reset, Detail: c.detail}
		r := Inspect(Trace{End: &end}).Report()
		if end.Code() != c.code || r.Ending.Code != c.code || !strings.Contains(r.Findings[0].Advice, c.advice) {
			t.Errorf("%q: code %d, ending %+v, advice %q", c.detail, end.Code(), r.Ending, r.Findings[0].Advice)
		}
	}
}

func TestAWebPageHasItsCodeAndAdvice(t *testing.T) {
	r := newReply().raw(5, "<!doctype html>\n").end(5, EOF)
	if r.Ending.Code != EndHTMLPage || !strings.Contains(r.Findings[0].Advice, "not a web page") {
		t.Errorf("%+v, %+v", r.Ending, r.Findings)
	}
}

func TestAServersWordsAreNotTakenForTokbeatsOwn(t *testing.T) {
	for _, message := range []string{"over the limit of 60 requests a minute", "got an HTML page", CutRecording} {
		r := newReply().say(1, "Hi").event(2, `{"error":{"message":"`+message+`"}}`).end(2, EOF)
		if r.Ending.Code != NoEndCode || !strings.HasPrefix(r.Findings[0].Advice, "Count it as a failure") {
			t.Errorf("%q: %+v, %+v", message, r.Ending, r.Findings)
		}
	}
}

func TestARecordingCutAfterTheFinishIsComplete(t *testing.T) {
	r := newReply().event(1, chatFinish("stop"))
	r.End = &End{At: r.Duration(), Cause: EOF, Detail: CutRecording}
	if got := Inspect(r.Trace).Report().Ending; got != (Ending{Kind: Complete, Finish: "stop", Status: 200}) {
		t.Errorf("%+v", got)
	}
}
