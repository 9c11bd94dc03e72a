package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

// largePart describes a part of TTFT, or returns "" if it is not large.
func largePart(s *subject, part, floor float64) string {
	if s.TTFT == 0 || part < max(floor, waitShare*s.TTFT) {
		return ""
	}
	return fmt.Sprintf("%s of a TTFT of %s", units.Time(part), units.Time(s.TTFT))
}

func coldStart(s *subject) []Finding {
	part := largePart(s, s.Load, loadPart)
	if part == "" {
		return nil
	}
	return one("Cold start: loading the model took "+part+".", "The server says that loading the model took "+part+".",
		"Ask again while the model is in memory, and keep it there (for Ollama, keep_alive).", s.TTFT)
}

func queued(s *subject) []Finding {
	part := largePart(s, s.Queue, waitPart)
	if part == "" {
		return nil
	}
	return one("Queued for "+part+".", "The server says that the request waited in its queue for "+part+".",
		"The server is at its capacity. Try at a quieter time, or find its limit with tokbeat load --sweep.", s.TTFT)
}

func slowConnect(s *subject) []Finding {
	setup := s.DNS + s.Connect + s.TLS
	part := largePart(s, setup, waitPart)
	if part == "" {
		return nil
	}
	return one("Connecting took "+part+".",
		fmt.Sprintf("DNS (%s), connect (%s) and TLS (%s) took %s.", units.Time(s.DNS), units.Time(s.Connect), units.Time(s.TLS), part),
		"Keep connections open in the app. Measure with --reuse to see TTFT without this.", setup)
}

func emptyReasoning(s *subject) []Finding {
	if s.EmptyLead < max(waitPart, emptyLeadShare*s.TTFT) {
		return nil
	}
	lead := units.Time(s.EmptyLead)
	return one("An empty reasoning event came "+lead+" before any text.",
		fmt.Sprintf("The first empty reasoning event came at %s, %s before the first output.", units.Time(s.FirstEmpty), lead),
		"A tool that stops its clock at the first event understates TTFT by that much. Count only events with text.", s.FirstEmpty)
}
