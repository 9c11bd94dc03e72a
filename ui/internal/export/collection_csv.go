package export

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"sync"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A CollectionCSV writes a row for each stream of a collection. The zero value is ready to use.
type CollectionCSV struct {
	mu     sync.Mutex
	extras map[int]streamExtras // by the entry's ID
}

// streamExtras are the cells that a stream's summary lacks.
type streamExtras struct {
	e2e, tpot           probe.Figure
	started, requestIDs string
}

// Add keeps what a stream's row needs of its report. It is safe for concurrent use.
func (c *CollectionCSV) Add(entry *probe.Entry, r *probe.Report) {
	extras := streamExtras{r.Metrics.E2E, r.Metrics.TPOT, r.Request.Started, listFacts(format.IDFacts(r))}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.extras == nil {
		c.extras = map[int]streamExtras{}
	}
	c.extras[entry.ID] = extras
}

// Write writes the rows in their order. What is unknown is an empty cell.
func (c *CollectionCSV) Write(w io.Writer, r *probe.CollectionReport) error {
	out := csv.NewWriter(w)
	for i, row := range r.Rows {
		cells := streamRow(row, c.extras[row.Entry.ID])
		if i == 0 {
			_ = out.Write(cells.names) // out.Error reports a failed write
		}
		_ = out.Write(cells.values)
	}
	out.Flush()
	return out.Error()
}

func streamRow(row probe.Row, extras streamExtras) (cells namedCells) {
	cells.add("name", safeCell(row.Entry.Name))
	cells.add("number", strconv.Itoa(row.Entry.ID))
	cells.figure("start_ms", row.Start)
	cells.add("started", extras.started)
	cells.add("model", safeCell(row.Model))
	cells.figure("ttft_ms", row.TTFT)
	cells.figure("e2e_ms", extras.e2e)
	cells.figure("tpot_ms", extras.tpot)
	cells.figure("longest_gap_ms", row.LongestGap)
	cells.figure("input_tokens", row.Input)
	cells.figure("cached_tokens", row.Cached)
	cells.figure("output_tokens", row.Output)
	cells.add("output_counted_by", row.Output.Source)
	cells.figure("decode_tps", row.DecodeRate)
	cells.figure("e2e_tps", row.E2ERate)
	cells.add("ending", row.Ending.Kind)
	cells.add("finish", safeCell(row.Ending.Finish))
	cells.add("tool_names", safeCell(strings.Join(row.Tools, " ")))
	cells.add("verdict", row.Verdict.Kind)
	cells.add("verdict_text", safeCell(row.Verdict.Text))
	cells.add("findings", strings.Join(format.FindingIDs(row), " "))
	cells.add("request_ids", extras.requestIDs)
	cells.add("clock", string(row.Clock))
	return cells
}
