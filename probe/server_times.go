package probe

import "tokbeat/probe/units"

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

func (a *analysis) serverTimes() ServerTimes {
	f := a.facts
	times := ServerTimes{reported(f.LoadMs), reported(f.QueueMs), reported(f.PrefillMs), reported(f.TPOTMs)}
	if !times.TPOT.Known && f.DecodeMs.Known && f.Output.Value > 1 {
		// Servers disagree on the divisor, so the client's is used: the first token comes out of prefill.
		times.TPOT = Known(f.DecodeMs.Value / float64(f.Output.Value-1))
	}
	return times
}

// waitPhases splits TTFT into what the client timed, what the server reported, and the rest.
func (a *analysis) waitPhases() []Phase {
	phases := []Phase{}
	if !a.Metrics.TTFT.Known {
		return phases
	}
	rest := a.Metrics.TTFT.Value
	add := func(name string, ms float64, clock string) {
		if ms > 0 {
			phases, rest = append(phases, Phase{name, ms, clock}), rest-ms
		}
	}
	if connection := a.connection(); connection != nil {
		add("DNS", units.Ms(connection.DNS), "client")
		add("connect", units.Ms(connection.Connect), "client")
		add("TLS", units.Ms(connection.TLS), "client")
	}
	add("model load", a.Server.Load.Value, "server")
	add("queue", a.Server.Queue.Value, "server")
	add("prefill", a.Server.Prefill.Value, "server")
	add("unexplained", rest, "client")
	return phases
}

func (a *analysis) connection() *Connection {
	if a.log.Response == nil {
		return nil
	}
	return a.log.Response.Connection
}
