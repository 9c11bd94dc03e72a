package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
)

// Each stream is 250 tokens at 50 a second.
const loadEvents, loadGapMs = 250, 20

func runLoad(b *testing.B, url string, streams, rounds int) {
	output, peak := runTokbeat(b, "load", "--url", url, "--model", "m", "--body", pacedRequest(loadEvents, loadGapMs),
		"--concurrency", fmt.Sprint(streams), "--requests", fmt.Sprint(streams*rounds), "--json")
	var result load.Result
	if err := json.Unmarshal(output, &result); err != nil {
		b.Fatal(err)
	}
	r := result.Runs[0]
	reportMetrics(b, map[string]float64{
		"gap-p50-ms": r.Gaps.P50, "gap-p99-ms": r.Gaps.P99, "itl-p50-ms": r.ITL.P50, "tok/s": r.OutputRate.Value,
		"peak-MB": peak, "failed": float64(r.Requests.Failed), "says-behind": float64(len(r.Warnings)),
	})
}

// readBare times reads of the body and parses nothing.
func readBare(url string, gaps *[]float64) error {
	response, err := http.Post(url, "application/json", strings.NewReader(pacedRequest(loadEvents, loadGapMs)))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for buffer, last := make([]byte, 4096), (time.Time{}); ; last = time.Now() {
		if _, err := response.Body.Read(buffer); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if !last.IsZero() {
			*gaps = append(*gaps, time.Since(last).Seconds()*1000)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	const rounds = 2
	url := startSender(b)
	for _, streams := range []int{300, 600, 1000, 1500, 2000} {
		b.Run(fmt.Sprint("tokbeat/", streams), func(b *testing.B) { runLoad(b, url, streams, rounds) })
		b.Run(fmt.Sprint("net-http/", streams), func(b *testing.B) {
			gaps, began := make([][]float64, streams), time.Now()
			var readers sync.WaitGroup
			for i := range gaps {
				readers.Go(func() {
					for range rounds {
						if err := readBare(url, &gaps[i]); err != nil {
							b.Error(err)
						}
					}
				})
			}
			readers.Wait()
			rate := float64(streams*rounds*loadEvents) / time.Since(began).Seconds()
			d := probe.Summarise(slices.Concat(gaps...))
			reportMetrics(b, map[string]float64{"gap-p50-ms": d.P50, "gap-p99-ms": d.P99, "tok/s": rate})
		})
	}
}

// BenchmarkLongLoad shows whether memory grows with the length of a run.
func BenchmarkLongLoad(b *testing.B) {
	url := startSender(b)
	for _, rounds := range []int{6, 24} {
		b.Run(fmt.Sprint(rounds*loadEvents*loadGapMs/1000, "s"), func(b *testing.B) { runLoad(b, url, 300, rounds) })
	}
}
