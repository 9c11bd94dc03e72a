package load

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

// promptLines are the kinds of line that cost most memory, each for another reason.
var promptLines = []struct {
	name string
	line func() string
}{
	{"short", func() string { return "a\n" }},
	{"blank", func() string { return "a" + strings.Repeat("\r\n", 1000) }},
	{"ordinary", func() string { return strings.Repeat("word ", 200) + "\n" }},
	{"long", func() string { return strings.Repeat("word ", 3<<20) + "\n" }},
	{"json-chat", func() string {
		return `{"messages":[{"role":"user","content":"` + strings.Repeat(`word\n`, 200) + `"}]}` + "\n"
	}},
	{"json-unused", func() string { return `{"text":"a","answer":"` + strings.Repeat("word ", 200) + `"}` + "\n" }},
	{"json-list", func() string { return `{"texts":[` + strings.Repeat(`"a",`, 3<<20) + `"a"]}` + "\n" }},
}

// A repeatedLine is a file that is never held in memory. It notes the size of the heap as it is read.
type repeatedLine struct {
	line         string
	offset, size int
	peakHeap     uint64
}

func (r *repeatedLine) Read(p []byte) (n int, err error) {
	if r.offset == r.size {
		return 0, io.EOF
	}
	for n < len(p) && r.offset+n < r.size {
		n += copy(p[n:], r.line[(r.offset+n)%len(r.line):])
	}
	if (r.offset+n)>>18 != r.offset>>18 {
		r.peakHeap = max(r.peakHeap, heapInUse())
	}
	r.offset += n
	return n, nil
}

func heapInUse() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapInuse
}

// readRepeated reads a file of about the given size, and says by how many MB the heap outgrew the prompts' text.
func readRepeated(t testing.TB, line string, size int) (overheadMB float64) {
	t.Helper()
	runtime.GC()
	before, file := heapInUse(), &repeatedLine{line: line, size: size / len(line) * len(line)}
	prompts, err := ReadPrompts(file, "p")
	if err != nil {
		t.Fatal(err)
	}
	overhead := float64(max(file.peakHeap, heapInUse())) - float64(before)
	for _, p := range prompts {
		overhead -= float64(len(p.Text) + len(p.System) + len(p.Extra))
	}
	return overhead / 1e6
}

func BenchmarkReadPrompts(b *testing.B) {
	for _, kind := range promptLines {
		for _, size := range []int{50 << 20, maxPromptFileBytes} {
			b.Run(fmt.Sprintf("%s/%dMiB", kind.name, size>>20), func(b *testing.B) {
				line, worst := kind.line(), 0.0
				for b.Loop() {
					worst = max(worst, readRepeated(b, line, size))
				}
				b.ReportMetric(worst, "MB-over-prompts")
			})
		}
	}
}

func TestAPromptsFileTakesLittleMoreMemoryThanItsPrompts(t *testing.T) {
	for _, kind := range promptLines {
		if overhead := readRepeated(t, kind.line(), 16<<20); overhead > 100 {
			t.Errorf("%s lines took %.0f MB more than their prompts", kind.name, overhead)
		}
	}
}

func TestAPromptDoesNotKeepTheRestOfItsLine(t *testing.T) {
	line := `{"text":"a","system":"s","extra":{},"answer":"` + strings.Repeat("a", 1<<20) + `"}` + "\n"
	runtime.GC()
	before := heapInUse()
	prompts, err := ReadPrompts(&repeatedLine{line: line, size: 20 * len(line)}, "p")
	runtime.GC()
	if kept := int64(heapInUse()) - int64(before); err != nil || len(prompts) != 20 || kept > 5<<20 {
		t.Errorf("%d prompts keep %d bytes: %v", len(prompts), kept, err)
	}
	runtime.KeepAlive(prompts)
}

func TestTheLimitsOfAPromptsFile(t *testing.T) {
	prompts, err := ReadPrompts(strings.NewReader(strings.Repeat("a\n", 499_999)+"last\nunused\n"), "p")
	if err != nil || len(prompts) != 500_000 || prompts[len(prompts)-1].Text != "last" {
		t.Errorf("got %d prompts: %v", len(prompts), err)
	}
	for want, file := range map[string]io.Reader{
		"p:3: the line is longer than the limit of 16 MiB": strings.NewReader("a\n\n" + strings.Repeat("a", 17<<20)),
		"p: unexpected EOF": io.MultiReader(strings.NewReader(`{"text":`), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		if _, err := ReadPrompts(file, "p"); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
