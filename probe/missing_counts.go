package probe

import (
	"fmt"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// missingCountsRemarks returns a remark if the request asked for a token count in each event, and chunks lack one.
// It reads the request and not an option, so that a replay says the same as the live stream.
func missingCountsRemarks(s *survey) []string {
	if s.hasNativeCounts || !wire.AsksForCounts(s.Header.Request.Body) {
		return nil
	}
	estimated := 0
	for i := range s.events {
		if e := &s.events[i]; e.IsOutput() && e.Estimated {
			estimated++
		}
	}
	if estimated < s.chunks.count {
		const some = "the server's own token count is missing from %d of %s"
		return []string{fmt.Sprintf(some, estimated, units.Count(s.chunks.count, "chunk"))}
	}
	remark := "the server ignored the request for a token count in each event"
	if s.dialect() == wire.DefaultDialect {
		remark += "; Ollama counts only with --provider ollama"
	}
	return []string{remark}
}
