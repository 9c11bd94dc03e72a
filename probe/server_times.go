package probe

import (
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

// ServerTimes are what the server says of itself, on its own clock, in milliseconds.
type ServerTimes struct {
	Load    Figure `json:"load_ms"`
	Queue   Figure `json:"queue_ms"`
	Prefill Figure `json:"prefill_ms"`
	TPOT    Figure `json:"tpot_ms"`
}

// A Phase is one part of the wait for the first token.
type Phase struct {
	Name  string  `json:"name"`
	Ms    float64 `json:"ms"`
	Clock string  `json:"clock"` // client or server
}

func serverTimes(facts wire.Facts) ServerTimes {
	times := ServerTimes{
		Load:    reportedFigure(facts.LoadMs),
		Queue:   reportedFigure(facts.QueueMs),
		Prefill: reportedFigure(facts.PrefillMs),
		TPOT:    reportedFigure(facts.TPOTMs),
	}
	if !times.TPOT.Known && facts.DecodeMs.Known && facts.Output.Value > 1 {
		// Servers disagree on the divisor. This one matches the client's TPOT: prefill makes the first token.
		times.TPOT = Known(facts.DecodeMs.Value / float64(facts.Output.Value-1))
	}
	return times
}

// waitPhases splits TTFT into what the client timed, what the server reported, and the rest.
func waitPhases(ttft Figure, connection Connection, server ServerTimes) []Phase {
	phases := []Phase{}
	if !ttft.Known {
		return phases
	}
	rest := ttft.Value
	add := func(name string, ms float64, clock string) {
		if ms > 0 {
			phases, rest = append(phases, Phase{name, ms, clock}), rest-ms
		}
	}
	add("DNS", units.Ms(connection.DNS), "client")
	add("connect", units.Ms(connection.Connect), "client")
	add("TLS", units.Ms(connection.TLS), "client")
	add("model load", server.Load.Value, "server")
	add("queue", server.Queue.Value, "server")
	add("prefill", server.Prefill.Value, "server")
	add("unexplained", rest, "client")
	return phases
}
