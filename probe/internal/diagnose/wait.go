package diagnose

import (
	"fmt"

	"tokbeat/probe/units"
)

// largePart describes a part of TTFT, if it is at least as long as shortest and a large share of the whole.
func (w Wait) largePart(part, shortest float64) (description string, isLarge bool) {
	if w.TTFT == 0 || part < max(shortest, largeWaitShare*w.TTFT) {
		return "", false
	}
	return fmt.Sprintf("%s of a TTFT of %s", units.Time(part), units.Time(w.TTFT)), true
}

func coldStart(in *ruleInput) []Finding {
	part, isLarge := in.Wait.largePart(in.Server.Load, minModelLoadTime)
	if !isLarge {
		return nil
	}
	return []Finding{{
		Summary:  "Cold start: loading the model took " + part + ".",
		Evidence: "The server says that loading the model took " + part + ".",
		Advice:   "Ask again while the model is in memory, and keep it there (for Ollama, keep_alive).",
		Moments:  []float64{in.Wait.TTFT},
	}}
}

func queued(in *ruleInput) []Finding {
	part, isLarge := in.Wait.largePart(in.Server.Queue, minWaitPart)
	if !isLarge {
		return nil
	}
	return []Finding{{
		Summary:  "Queued for " + part + ".",
		Evidence: "The server says that the request waited in its queue for " + part + ".",
		Advice:   "The server is at its capacity. Try at a quieter time, or find its limit with tokbeat load --sweep.",
		Moments:  []float64{in.Wait.TTFT},
	}}
}

func slowConnect(in *ruleInput) []Finding {
	w := in.Wait
	setup := w.DNS + w.Connect + w.TLS
	part, isLarge := w.largePart(setup, minWaitPart)
	if !isLarge {
		return nil
	}
	return []Finding{{
		Summary: "Connecting took " + part + ".",
		Evidence: fmt.Sprintf("DNS (%s), connect (%s) and TLS (%s) took %s.",
			units.Time(w.DNS), units.Time(w.Connect), units.Time(w.TLS), part),
		Advice:  "Keep connections open in the app. Measure with --reuse to see TTFT without this.",
		Moments: []float64{setup},
	}}
}

// emptyReasoning notes an event with no text that came well before the output, and that other tools may time as TTFT.
func emptyReasoning(in *ruleInput) []Finding {
	w := in.Wait
	if w.EmptyLead < max(minWaitPart, emptyLeadShare*w.TTFT) {
		return nil
	}
	lead := units.Time(w.EmptyLead)
	return []Finding{{
		Summary: "An empty reasoning event came " + lead + " before any text.",
		Evidence: fmt.Sprintf("The first empty reasoning event came at %s, %s before the first output.",
			units.Time(w.FirstEmpty), lead),
		Advice: "A tool that stops its clock at the first event understates TTFT by that much. " +
			"Count only events with text.",
		Moments: []float64{w.FirstEmpty},
	}}
}
