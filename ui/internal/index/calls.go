package index

import "tokbeat/probe"

// A Call is a tool call's name, and the indexes of its first and last events.
type Call struct {
	Name        string
	First, Last int
}

// Calls lists the tool calls in the order of their starts.
func (x *EventIndex) Calls() []Call { return x.calls }

func locateCalls(report *probe.Report) (calls []Call) {
	// A call's arguments may be long, so their size stands for them in telling calls apart.
	type identity struct {
		name, id string
		first    *float64
		size     int
	}
	if len(report.ToolCalls) == 0 {
		return nil
	}
	known := map[identity]int{}
	for event := range report.Counts.Events {
		for _, call := range report.ToolCallsOf(report.Event(event)) {
			key := identity{call.Name, call.ID, call.First, len(call.Arguments)}
			if _, isKnown := known[key]; !isKnown {
				known[key], calls = len(calls), append(calls, Call{Name: call.Name, First: event})
			}
			calls[known[key]].Last = event
		}
	}
	return calls
}
