package replay_test

import (
	"context"
	"fmt"
	"log"

	"tokbeat/replay"
)

// Open files and folders of any format that tokbeat reads, and summarise each of their streams.
func ExampleOpenInputs() {
	input, err := replay.OpenInputs([]string{"../fixtures/recordings/two-rates.jsonl"}, replay.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := input.Streams.Load(context.Background(), nil); err != nil {
		log.Fatal(err)
	}
	for _, row := range input.Streams.Report().Rows {
		fmt.Printf("%s: TTFT %.0f ms, %.1f tokens/s\n", row.Entry.Name, row.TTFT.Value, row.DecodeRate.Value)
	}
	// Output: two-rates.jsonl: TTFT 800 ms, 40.0 tokens/s
}
