package format

import (
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// MeasuredAt says where the figures on a clock were taken. It is "" if the source has no times.
func MeasuredAt(clock probe.Clock) string {
	switch clock {
	case probe.ClockNone:
		return ""
	case probe.ClockServer:
		return "at the server"
	}
	return "at the client"
}

// ShortMeasuredAt is MeasuredAt without its article, for a label that has few cells.
func ShortMeasuredAt(clock probe.Clock) string {
	return strings.Replace(MeasuredAt(clock), " the ", " ", 1)
}

// WithPlace puts after a figure's name where it was measured, if it was.
func WithPlace(name, measuredAt string) string {
	if measuredAt == "" {
		return name
	}
	return name + ", " + measuredAt
}

// CountByClock counts the streams that were measured at the client, and those measured at the server.
func CountByClock(rows []probe.Row) (atClient, atServer int) {
	for _, row := range rows {
		if row.Clock == probe.ClockServer {
			atServer++
		} else if row.Timed {
			atClient++
		}
	}
	return atClient, atServer
}

// PooledMeasuredAt is MeasuredAt for the figures that pool several streams, with a caveat if a server timed any.
func PooledMeasuredAt(rows []probe.Row) (measuredAt, caveat string) {
	const serverCaveat = "the server's clock shows generation and not delivery"
	client, server := MeasuredAt(probe.ClockRead), MeasuredAt(probe.ClockServer)
	switch atClient, atServer := CountByClock(rows); {
	case atClient > 0 && atServer > 0:
		client, server = client+" for "+units.Count(atClient, "stream"), server+" for "+units.Count(atServer, "stream")
		return client + " and " + server, serverCaveat
	case atServer > 0:
		return server, serverCaveat
	case atClient > 0:
		return client, ""
	}
	return "", ""
}

// CountSource says who counted some tokens, in words that can follow "N is".
func CountSource(count probe.Figure) string {
	switch {
	case count.Estimated:
		return "an estimate"
	case count.Source == probe.SourceServer:
		return "the server's count"
	case count.Source == probe.SourceBenchmark:
		return "the benchmark's count"
	}
	return "the sum of the events' counts"
}
