package document_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"tokbeat/replay"
)

// A heapWatcher notes the most memory that the heap takes from the system while a file is read.
type heapWatcher struct {
	from       io.Reader
	read, peak uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	if before := w.read; (before+uint64(n))>>22 != before>>22 {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		w.peak = max(w.peak, memory.HeapInuse)
	}
	w.read += uint64(n)
	return n, err
}

// readHARofImages reads a HAR of one stream among images of 100 KB, which is never whole in memory.
// It returns how far the heap grew, in MB.
func readHARofImages(t testing.TB, megabytes int) float64 {
	image := entry{method: "GET", url: "https://app.test/a.png", mimeType: "image/png", status: 200}
	image.content = object{"encoding": "base64", "text": strings.Repeat("iVBORw0KGg", 10_000)}
	imageText := toJSON(image.object()) + ","
	parts := []io.Reader{strings.NewReader(`{"log":{"entries":[`)}
	for range megabytes * 10 {
		parts = append(parts, strings.NewReader(imageText))
	}
	parts = append(parts, strings.NewReader(toJSON(timedCall(every(25, 500, 300)).object())+"]}}"))

	var before runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	file := &heapWatcher{from: io.MultiReader(parts...), peak: before.HeapInuse}
	if traces, err := replay.Read(file, "file", replay.Options{}); err != nil || len(traces) != 1 {
		t.Fatalf("%d streams: %v", len(traces), err)
	}
	return float64(file.peak-before.HeapInuse) / 1e6
}

func TestAHARsImagesAreNotKept(t *testing.T) {
	if grown := readHARofImages(t, 100); grown > 50 {
		t.Errorf("100 MB of images took %.0f MB", grown)
	}
}

func BenchmarkHAR(b *testing.B) {
	for _, megabytes := range []int{20, 200} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			b.SetBytes(int64(megabytes) * 1e6)
			grown := 0.0
			for b.Loop() {
				grown = max(grown, readHARofImages(b, megabytes))
			}
			b.ReportMetric(grown, "heap-MB")
		})
	}
}
