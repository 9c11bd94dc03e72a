package cli

import (
	"io"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/probe/tap"
)

func TestACallThatHasLeftMemoryReopensFromItsRecording(t *testing.T) {
	f := tapFlags{listen: listenFlags{address: "0"}, record: recordFlags{path: t.TempDir()}}
	f.options.Upstream = fakeServer(t).URL
	finished := make(chan struct{}, 2)
	running, err := (&session{stderr: io.Discard}).startTap(f, tapListeners{
		finished: func(*tap.Call, *probe.Report) { finished <- struct{}{} },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer running.stop()
	running.Streams().MemoryLimit = 1
	for _, prompt := range []string{"first", "second"} {
		tokbeat("ask", prompt, "--url", running.address.String()).expect(t, 0)
		<-finished
	}
	first := running.Streams().Entries()[0]
	trace, err := first.Trace()
	if first.Stream != nil || err != nil || !strings.Contains(trace.Header.Request.Body, "first") {
		t.Errorf("%+v, %v", trace.Header, err)
	}
}
