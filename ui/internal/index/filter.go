package index

import "slices"

// A Filter chooses some of the events for a list.
type Filter uint8

// The filters.
const (
	AllEvents Filter = iota
	OnlyLabelled
	OnlyLongGaps
	OnlyReasoning
	OnlyTools
	OnlyAnswer
	filterCount
)

func (f Filter) String() string {
	return [filterCount]string{"all", "labelled", "long gaps", "reasoning", "tool calls", "answer"}[f]
}

func (x *EventIndex) passes(event int, filter Filter) bool {
	switch e := x.entries[event]; filter {
	case OnlyLabelled:
		return e.class&labelledClasses != 0 || e.isSameRead && x.Report.Timed()
	case OnlyLongGaps:
		return x.followsLongGap(event)
	case OnlyReasoning:
		return e.channel == ReasoningChannel || e.class == EmptyReasoning
	case OnlyTools:
		return e.channel == ToolChannel
	case OnlyAnswer:
		return e.channel == AnswerChannel
	}
	return true
}

// NextFilter is the filter after one (direction 1) or before it (direction -1). It skips channels that have no events.
func (x *EventIndex) NextFilter(filter Filter, direction int) Filter {
	for {
		filter = Filter((int(filter+filterCount) + direction) % int(filterCount))
		if filter < OnlyReasoning || x.Rows(filter).Before(x.Len()) > 0 {
			return filter
		}
	}
}

// Rows are the events that pass a filter, numbered from 0. The zero value has every event.
type Rows struct {
	events     []int32
	isFiltered bool
}

// Rows applies a filter.
func (x *EventIndex) Rows(filter Filter) Rows {
	rows, isKept := x.filtered[filter]
	if filter == AllEvents || isKept {
		return rows
	}
	rows.isFiltered = true
	for event := range x.Len() {
		if x.passes(event, filter) {
			rows.events = append(rows.events, int32(event))
		}
	}
	x.filtered[filter] = rows
	return rows
}

// Before counts the rows whose events come before an event. If that event has a row, this is its number.
func (r Rows) Before(event int) int {
	if !r.isFiltered {
		return max(event, 0)
	}
	count, _ := slices.BinarySearch(r.events, int32(event))
	return count
}

// Event is the index of a row's event.
func (r Rows) Event(row int) int {
	if !r.isFiltered {
		return row
	}
	return int(r.events[row])
}
