package probe

import (
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/hops"
)

// A Finding is something wrong, or worth knowing, with its evidence and the next thing to try.
type Finding struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice"`
	CatchUp  bool   `json:"catch_up"`

	// Moments are the times to look at, in milliseconds, the most important first.
	Moments []float64 `json:"at_ms"`
	// Event is the Seq of the first event that shows a fault in the text or the framing, and otherwise 0.
	Event int `json:"event,omitempty"`
	// Pauses are all the pauses that the finding is about, the earliest first.
	Pauses []Pause `json:"pauses,omitempty"`
}

// A Pause is a time without output, in milliseconds.
type Pause struct {
	At      float64 `json:"at_ms"` // when it ended
	Length  float64 `json:"length_ms"`
	Channel string  `json:"channel"`  // KindAnswer, KindReasoning or KindTool
	Event   int     `json:"event"`    // the Seq of the event that ended it, or of the last output if none did
	CatchUp bool    `json:"catch_up"` // the output that was delayed came all at once after it
}

// A Hop is a proxy, gateway or relay, and the response header that shows it.
type Hop struct {
	Name   string `json:"name"`
	Header string `json:"header"`
}

// IsProblem reports whether the finding is more than a note.
func (f Finding) IsProblem() bool { return f.Severity == diagnose.Problem }

// FindingIDs lists every finding that a report can have.
func FindingIDs() []string { return diagnose.IDs() }

// Finding returns the first finding with an id.
func (r *Report) Finding(id string) (Finding, bool) {
	for _, finding := range r.Findings {
		if finding.ID == id {
			return finding, true
		}
	}
	return Finding{}, false
}

// publicHops never returns nil, so that the JSON has a list.
func publicHops(seen []hops.Hop) []Hop {
	public := make([]Hop, len(seen))
	for i, hop := range seen {
		public[i] = Hop{Name: hop.Name, Header: hop.Header}
	}
	return public
}

// publicFindings never returns nil, so that the JSON has a list.
func publicFindings(findings []diagnose.Finding) []Finding {
	public := make([]Finding, len(findings))
	for i, f := range findings {
		public[i] = Finding{
			ID: f.ID, Severity: f.Severity, Summary: f.Summary, Evidence: f.Evidence, Advice: f.Advice,
			CatchUp: f.CatchUp, Moments: f.Moments, Event: f.Event,
		}
		for _, pause := range f.Pauses {
			pause.Length = withoutFloatNoise(pause.Length)
			public[i].Pauses = append(public[i].Pauses, Pause(pause))
		}
	}
	return public
}
