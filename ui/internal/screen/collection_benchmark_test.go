package screen

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/replay"
)

// BenchmarkFolderAppears measures from listing a folder of recordings of 300 events to the first frame with rows.
// The tokenizer is loaded beforehand, since a process does that only once.
func BenchmarkFolderAppears(b *testing.B) {
	for _, files := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			folder := writeFolder(b, files)
			probe.LoadTokenizer("")
			for b.Loop() {
				input, err := replay.OpenInputs([]string{folder}, replay.Options{})
				if err != nil {
					b.Fatal(err)
				}
				d := drive(b.Context(), Config{}, func(a *App) { a.Inspect([]replay.Input{input}, 0) })
				for !d.session.tab().list.hasRows() {
					d.wait(time.Millisecond)
				}
				onTerminal{d.App}.View()
				b.StopTimer()
				d.cancel()
				d.feeding.Wait()
				b.StartTimer()
			}
		})
	}
}

func writeFolder(b *testing.B, files int) (folder string) {
	b.Helper()
	var recording bytes.Buffer
	folder = b.TempDir()
	err := replay.Write(&recording, longStream(300), "")
	for i := range files {
		err = cmp.Or(err, os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".jsonl")), recording.Bytes(), 0o600))
	}
	if err != nil {
		b.Fatal(err)
	}
	return folder
}

// BenchmarkList measures a frame of a list of 10,000 streams, and the work in the background that answers a sort.
func BenchmarkList(b *testing.B) {
	traces := make([]probe.Trace, 10_000)
	for i, trace := 0, longStream(300); i < len(traces); i++ {
		traces[i] = trace
	}
	d := drive(b.Context(), Config{}, showingFolder(folderOf(traces...))).resize(120, 40).wait(time.Hour)
	b.Run("frame", func(b *testing.B) {
		for b.Loop() {
			onTerminal{d.App}.View()
		}
	})
	b.Run("sort", func(b *testing.B) {
		page := d.session.tab().list
		for b.Loop() {
			page.want(func(s *selection) { s.order = page.list.NextOrder(s.order, 1) })
			d.send(page.advance(time.Now())())
		}
	})
}
