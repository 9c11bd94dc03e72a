package index

import "slices"

// A Call is a tool call's name, and the indexes of its first and last events.
type Call struct {
	Name        string
	First, Last int
}

// Calls lists the tool calls in the order of their starts.
func (x *EventIndex) Calls() []Call { return x.calls }

func (x *EventIndex) locateCalls() {
	// A call's arguments may be long, so their size stands for them in telling calls apart.
	type identity struct {
		name, id string
		first    *float64
		size     int
	}
	if len(x.Report.ToolCalls) == 0 {
		return
	}
	known := map[identity]int{}
	for event := range x.Len() {
		var indexes []int
		for _, call := range x.Report.ToolCallsOf(x.Report.Event(event)) {
			key := identity{call.Name, call.ID, call.First, len(call.Arguments)}
			if _, isKnown := known[key]; !isKnown {
				known[key], x.calls = len(x.calls), append(x.calls, Call{Name: call.Name, First: event})
			}
			x.calls[known[key]].Last, indexes = event, append(indexes, known[key])
		}
		if indexes != nil {
			x.entries[event].call = int32(slices.Min(indexes))
		}
	}
}
