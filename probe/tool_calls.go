package probe

import (
	"sort"
	"strings"

	"tokbeat/probe/units"
)

// A ToolCall is one call that the model made, with its pieces joined.
type ToolCall struct {
	Name string `json:"name"`
	ID   string `json:"id"` // empty if the server gave none

	// Arguments is what has come so far. It is JSON only if the call is whole and the tool takes JSON.
	Arguments string `json:"arguments"`

	// First is when the call was named, and Last is when the last piece of it came. They are in milliseconds, and nil
	// if the stream has no times.
	First *float64 `json:"first_ms"`
	Last  *float64 `json:"last_ms"`
}

// ToolCallsOf returns the calls that an event names, or carries a piece of the arguments of. There are several only if
// the server sent parallel calls in one event. It is cheap enough to call for every row of a frame.
func (r *Report) ToolCallsOf(e Event) (calls []ToolCall) {
	for _, index := range r.callIndexesOf(e.Seq) {
		calls = append(calls, r.ToolCalls[index])
	}
	return calls
}

// callIndexesOf returns indexes into ToolCalls.
func (r *Report) callIndexesOf(seq int) (indexes []int) {
	first := sort.Search(len(r.callEvents), func(i int) bool { return r.callEvents[i].seq >= seq })
	for _, entry := range upToEvent(seq, r.callEvents[first:]) {
		if entry.value >= 0 && entry.value < len(r.ToolCalls) { // A report that was read back may hold any index.
			indexes = append(indexes, entry.value)
		}
	}
	return indexes
}

// joinToolCalls returns the calls in the order of their starts, and the index of each call that each event has a piece
// of. The calls are never nil, so that the JSON has a list.
func joinToolCalls(s *survey) (calls []ToolCall, callEvents []atEvent[int]) {
	type pieces struct {
		arguments         strings.Builder
		firstSeq, lastSeq int
	}
	calls, joined := make([]ToolCall, s.facts.ToolCalls), make([]pieces, s.facts.ToolCalls)
	callEvents = make([]atEvent[int], 0, len(s.callParts))
	for _, part := range s.callParts {
		if part.Ends {
			continue
		}
		call := &joined[part.Number]
		if part.Start != nil {
			calls[part.Number], call.firstSeq = ToolCall{Name: part.Start.Name, ID: part.Start.ID}, part.Event
		}
		if call.lastSeq != part.Event {
			callEvents = append(callEvents, atEvent[int]{part.Event, part.Number})
		}
		call.arguments.WriteString(part.Arguments)
		call.lastSeq = part.Event
	}
	timeOf := func(seq int) *float64 { return nullUnless(s.isTimed(), units.Ms(s.events[seq-1].At)) }
	for i := range calls {
		calls[i].Arguments = joined[i].arguments.String()
		calls[i].First, calls[i].Last = timeOf(joined[i].firstSeq), timeOf(joined[i].lastSeq)
	}
	return calls, callEvents
}
