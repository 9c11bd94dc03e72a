package probe

import (
	"strings"
	"testing"
)

func TestFiguresOnTheServersClockSaySo(t *testing.T) {
	source := newReply().answer(41, 800, 25)
	source.Header.Clock = ClockServer
	r := source.done()
	if caveat := r.Metrics.DecodeRate.Caveat; !strings.Contains(caveat, "on the server's clock") {
		t.Errorf("caveat %q", caveat)
	}
	if text := r.Verdict().Text; !strings.HasPrefix(text, "Smooth at the server: ") {
		t.Errorf("verdict %q", text)
	}
}

func TestTimesFromTheStartOfTheProcessAreEstimates(t *testing.T) {
	source := newReply().say(300, "Hi")
	source.Header.Origin, source.Response.Untimed = OriginProcess, true
	m := source.done().Metrics
	if m.TTFT.Value != 300 || !m.TTFT.Estimated || !strings.Contains(m.TTFT.Caveat, "tokbeat's start") {
		t.Errorf("TTFT %+v", m.TTFT)
	}
	unknown(t, "the time of the headers", m.Headers)
}
