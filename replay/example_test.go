package replay_test

import (
	"fmt"
	"log"

	"tokbeat/replay"
)

// Open a file of any format that tokbeat reads, and summarise each of its streams.
func ExampleOpenInput() {
	input, err := replay.OpenInput("../fixtures/recordings/two-rates.jsonl", replay.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range input.Streams.Entries() {
		summary, err := entry.Summarise()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: TTFT %.0f ms, %.1f tokens/s\n", entry.Name, summary.TTFT.Value, summary.DecodeRate.Value)
	}
	// Output: two-rates.jsonl: TTFT 800 ms, 40.0 tokens/s
}
