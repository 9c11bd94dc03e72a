package replay

import (
	"fmt"
	"io"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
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
