package replay

import (
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"
)

// Each of these writes the line of that number in an application's log.
var logStyles = []struct {
	name string
	line func(n int) string
}{
	{"text", func(n int) string {
		const format = "2026-01-05 09:%02d:%02d,%03d INFO [worker-%d] app.api.orders: " +
			"GET /api/orders/%d status=200 in %d ms\n"
		return fmt.Sprintf(format, n/60000%60, n/1000%60, n%1000, n%8, n, n%90)
	}},
	{"json", func(n int) string {
		const format = `{"time":"2026-01-05T09:%02d:%02d.%03dZ","level":"info","msg":"request served",` +
			`"http":{"method":"GET","path":"/api/orders/%d","status":200},"tokens":%d}` + "\n"
		return fmt.Sprintf(format, n/60000%60, n/1000%60, n%1000, n, n%90)
	}},
	{"objects", func(n int) string {
		const format = "09:%02d:%02d.%03d DEBUG app.db: saved Order(id=%d, state='paid') " +
			"with {'items': [%d], 'gift': False}\n"
		return fmt.Sprintf(format, n/60000%60, n/1000%60, n%1000, n, n%90)
	}},
	{"newlines", func(int) string { return strings.Repeat("\n", 100) }},
}

// longLog returns a log of about that size, with the sample reply in its middle. It holds only a megabyte of it.
func longLog(line func(int) string, megabytes int) io.Reader {
	var block strings.Builder
	for n := 0; block.Len() < 1e6; n++ {
		block.WriteString(line(n))
	}
	var parts []io.Reader
	for i := range megabytes {
		if i == megabytes/2 {
			parts = append(parts, strings.NewReader(lines("2026-01-05 <T> DEBUG got data: <E>", timesOfDay...)))
		}
		parts = append(parts, strings.NewReader(block.String()))
	}
	return io.MultiReader(parts...)
}

// A heapWatcher notes the most memory that the runtime holds while a file is read.
type heapWatcher struct {
	file io.Reader
	peak uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	w.peak = max(w.peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
	return w.file.Read(p)
}

// BenchmarkLongLog reads a log that has one short stream among its other lines. The larger size is near the limit.
func BenchmarkLongLog(b *testing.B) {
	for _, style := range logStyles {
		for _, megabytes := range []int{60, 260} {
			b.Run(fmt.Sprintf("%s/%dMB", style.name, megabytes), func(b *testing.B) {
				b.SetBytes(int64(megabytes) * 1e6)
				debug.FreeOSMemory()
				var watcher heapWatcher
				for b.Loop() {
					watcher.file = longLog(style.line, megabytes)
					if traces, err := Read(&watcher, "f", Options{}); len(traces) != 1 || len(traces[0].Reads) != 3 {
						b.Fatal(len(traces), err)
					}
				}
				b.ReportMetric(float64(watcher.peak)/1e6, "peak-MB")
			})
		}
	}
}

func TestALongLogLosesNothingThatItsStreamNeeds(t *testing.T) {
	// Each of these has more other lines than are kept: 100,000 of at least 200 bytes each.
	prose, objects := strings.Repeat("all is well\n", 100_000), strings.Repeat(`{"hits":3}`+"\n", 100_000)
	const key = "sk-0123456789abcdef"
	checkCases(t, map[string]fileCase{
		"times on the line above": {
			content: objects + lines("got at <T>\n<E>\n"+prose, timesOfDay...),
			want:    wholeReply,
			remark:  "skipped 400003 lines with no event, the first at line 1",
		},
		"times since the line before": {
			content: lines("<T> data: <E>\n"+prose, "0.400", "0.020", "0.030"),
			// 12 MiB hold 59,635 lines of 200 + 11 bytes. They follow the event and the three lines near it.
			want: "f:59640: the times count from the line before",
		},
		"a dialect's word by chance": {content: `{"type":"start"}` + "\n" + prose, want: "f: no stream found"},
		"only objects":               {content: objects + objects, want: "f: no stream found in it: it has objects"},
	})
	request, echo := "headers {'api-key': '"+key+"'}\n", `data: {"error":"bad `+key+`"}`+"\n"
	r := imported(t, prose+request+prose+echo+bareBody, Options{})
	if r.Ending.Detail != "bad *******************" {
		t.Errorf("%+v", r.Ending)
	}
}

func TestJSONLinesInNoKnownDialectMayBeLong(t *testing.T) {
	const chunks = 90_000 // They take more than the 12 MiB that are kept of other objects.
	var log strings.Builder
	for i := range chunks {
		fmt.Fprintf(&log, `{"t_ms":%d,"token":" w%d"}`+"\n", 20*i, i)
	}
	trace, err := read(log.String())
	if err != nil || len(trace.Reads) != chunks || trace.Duration() != 1_799_980*time.Millisecond {
		t.Fatal(err)
	}
}

func TestALogHasALimitOnItsEvents(t *testing.T) {
	_, err := read(strings.Repeat(":\n", 2_000_001))
	if !strings.HasPrefix(fmt.Sprint(err), "f:2000001: the log has more events than the limit") {
		t.Error(err)
	}
}

func TestPrintedEventsAreFoundAfterManyOtherObjects(t *testing.T) {
	others := strings.Repeat("Order(id=7, note='"+strings.Repeat("x", 10_000)+"')\n", 1300) // over 12 MiB
	logs := printedLogs()
	cases := map[string]fileCase{}
	for _, name := range []string{"after other words", "Node", "Anthropic's delta", "Google's print", "boto3"} {
		cases[name] = fileCase{content: others + logs[name], want: openReply}
	}
	checkCases(t, cases)
}
