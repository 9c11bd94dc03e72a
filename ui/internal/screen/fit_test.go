package screen

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

// awkwardText has wide characters, and everything that a terminal would act on.
const awkwardText = "漢字👩‍👩‍👧\x1b]0;title\a\x1b[2J\r\b\u009b\u202e\t\n"

// awkwardTrace has awkwardText wherever a server can put text.
func awkwardTrace() probe.Trace {
	const text = awkwardText
	escapes := strings.NewReplacer("\x1b", `\u001b`, "\a", `\u0007`, "\r", `\r`, "\b", `\b`, "\t", `\t`, "\n", `\n`)
	escaped := escapes.Replace(text)
	request := probe.Request{Model: text, Headers: map[string]string{"accept-encoding": text}}
	responseHeaders := map[string]string{text: text, "content-encoding": text}
	trace := probe.Trace{
		Header:   probe.Header{Note: text, Remarks: []string{text}, Request: request},
		Response: &probe.Response{Status: 200, Proto: text, Headers: responseHeaders},
		End:      &probe.End{At: time.Second, Cause: probe.Reset, Detail: text},
	}
	for i := range 30 {
		at := time.Duration(i*i) * time.Millisecond
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: chatEvent(strings.Repeat(escaped, 1+i%7))})
	}
	errorEvent := `data: {"error":"` + escaped + `"}` + "\n\n"
	trace.Reads = append(trace.Reads, probe.Read{At: time.Second, Data: text + errorEvent})
	return trace
}

func TestEveryPageFitsEverySize(t *testing.T) {
	untimed := awkwardTrace()
	untimed.Header.Clock = probe.ClockNone
	tapping := func(traces ...probe.Trace) func(*App) {
		return func(a *App) { a.Tap(callsOf(traces...), awkwardText, nil) }
	}
	inspectorKeys := strings.Fields("1 right up z G 2 l t 3 up t 4 J enter 5 6 1 / 漢 enter v pgup f m 漢 enter s esc")
	inspectorKeys = append(inspectorKeys, strings.Fields(": x enter esc esc esc esc n c ? ? esc e")...)
	listKeys := strings.Fields("g space G a left left r ! 2 G 3 esc ! / 漢 enter esc c esc up enter 6")
	awkwardFolder := func() *probe.Collection {
		streams := folderOf(awkwardTrace(), untimed)
		streams.AddFile(awkwardText, func() ([]probe.Trace, error) { return nil, errors.New(awkwardText) })
		streams.AddFile(awkwardText, func() ([]probe.Trace, error) { return []probe.Trace{longStream(9)}, nil })
		return streams
	}
	for name, c := range map[string]struct {
		open func(*App)
		keys []string
	}{
		"awkward text":  {showing(awkwardTrace()), inspectorKeys},
		"untimed":       {showing(untimed), inspectorKeys},
		"empty":         {showing(probe.Trace{End: &probe.End{}}), inspectorKeys},
		"two demos":     {demos("buffered", "hidden-reasoning"), inspectorKeys},
		"comparison":    {comparing(awkwardTrace(), longStream(50)), strings.Fields("right z G 2 down G 1 ? ?")},
		"untimed sides": {comparing(untimed, probe.Trace{End: &probe.End{}}), []string{"right", "2"}},
		"load":          {demos("load"), strings.Fields("right right down z enter ? ? esc")},
		"tour":          {demos("two-rates"), strings.Fields("2 T n n n n n n ? ? esc")},
		"idle tap":      {tapping(), []string{"down"}},
		"tap":           {tapping(awkwardTrace(), untimed, longStream(50)), listKeys},
		"agent":         {demos("agent"), listKeys},
		"folder":        {showingFolder(awkwardFolder()), listKeys},
	} {
		withFakeClock(t, func(t *testing.T) {
			d := drive(t.Context(), Config{Speed: 1}, c.open)
			for _, key := range c.keys {
				d.resize(80, 24).keys(key)
				checkEverySize(t, name+" after "+key, d)
			}
		})
	}
}

// checkEverySize checks the top page's own lines as well as the App's, which cuts whatever a page gives it.
func checkEverySize(t *testing.T, name string, d *driver) {
	t.Helper()
	for _, width := range []int{0, 1, 7, 24, 60, 80, 141} {
		for _, height := range []int{0, 1, 3, 10, 24, 45} {
			name := fmt.Sprintf("%s at %d×%d", name, width, height)
			d.width, d.height = width, height
			checkLines(t, name, strings.Split(d.View(), "\n"), width, max(height, 1))
			if width > 0 && height > 0 {
				checkLines(t, "the page of "+name, d.top().view(width, height), width, height)
			}
		}
	}
}

func checkLines(t *testing.T, name string, lines []string, width, height int) {
	t.Helper()
	if len(lines) > height {
		t.Fatalf("%s has %d lines", name, len(lines))
	}
	for _, line := range lines {
		if layout.Width(line) > width || strings.ContainsAny(line, "\x1b\a\r\b\t\n\u009b\u202e") {
			t.Fatalf("%s has the line %q", name, line)
		}
	}
}
