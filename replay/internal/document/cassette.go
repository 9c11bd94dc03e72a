package document

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// ErrNoExchange is the refusal of a document that is neither a cassette nor a reply.
var ErrNoExchange = errors.New("it is a YAML or JSON document that holds no HTTP exchange and no model's reply")

// errFaultFirst is no ErrNoExchange, since the rest of the file may hold streams.
var errFaultFirst = errors.New("it is a YAML or JSON document with no HTTP exchange before its fault")

// jsonRecords returns the values that follow one another in a text, up to any fault in it. The last may be cut.
// damage is "" if there is no fault.
func jsonRecords(text string) (records []gjson.Result, damage string) {
	d := newDecoder(strings.NewReader(text))
	for {
		start := d.InputOffset()
		err := d.SkipValue()
		if record := gjson.Parse(text[start:d.InputOffset()]); record.Exists() {
			records = append(records, record)
		}
		if err != nil {
			return records, describeDamage(err)
		}
	}
}

// mayBeJSONCassette is false of a stream's own events, and of a log, in which an exchange may be quoted. In a cassette
// every record has one. If more follows the first value, some exchange must have both of its bodies.
func mayBeJSONCassette(start string) bool {
	records, damage := jsonRecords(start)
	isSeries := len(records) > 1 || len(records) == 1 && damage != "" && isJSON(records[0].Raw)
	if len(records) == 1 && !isSeries {
		records = records[0].Array()
		if len(records) == 1 && records[0].IsObject() && (damage == "" || damage == cutShort) {
			return !probe.IsKnownMessage(records[0].Raw) // Its exchanges may lie past the start.
		}
	}
	hasBothBodies := func(s savedExchange) bool { return s.request.body().Exists() && s.response.body().Exists() }
	isCassette := false
	for i, record := range records {
		found, isCut := findExchanges(record, 0, true), damage != "" && i == len(records)-1
		if len(found) == 0 && !isCut || probe.IsKnownMessage(record.Raw) {
			return false
		}
		isCassette = isCassette || len(found) > 0 && !isSeries || slices.ContainsFunc(found, hasBothBodies)
	}
	return isCassette
}

// readJSONCassette takes an object that has no exchange for one event, which may be an error or be inside a wrapper.
func readJSONCassette(file io.Reader, options Options) ([]probe.Trace, error) {
	var content strings.Builder
	if _, err := io.Copy(&content, withoutNonFinite(file)); err != nil {
		return nil, err
	}
	records, damage := jsonRecords(content.String())
	traces, err := readCassette(records, damage, options)
	if errors.Is(err, ErrNoExchange) || errors.Is(err, errFaultFirst) {
		if event, _ := options.ReadLog(content.String()); len(event) > 0 {
			return event, nil
		}
	}
	return traces, err
}

// readCassette reads the exchanges of a file's documents. damage is "" if the whole file could be parsed.
func readCassette(documents []gjson.Result, damage string, options Options) ([]probe.Trace, error) {
	var found []savedExchange
	for _, document := range documents {
		found = append(found, findExchanges(document, 0, false)...)
	}
	switch {
	case len(found) == 0 && damage != "":
		return nil, fmt.Errorf("%w: %s", errFaultFirst, damage)
	case len(found) == 0:
		return nil, ErrNoExchange
	case damage != "" && !found[len(found)-1].response.body().Exists():
		found = found[:len(found)-1]
	}
	calls := callList{Options: options, exchanges: len(found)}
	for i, saved := range found {
		e := saved.exchange()
		if err := calls.unpack(e); err != nil {
			return nil, err
		}
		hasStatus, isLast := e.response.Status > 0, i == len(found)-1
		if !hasStatus {
			e.response.Status = http.StatusOK
		}
		if calls.skipsBodiless(e) || !e.isCall() {
			continue
		}
		remark := "a cassette: it gives text, counts and labels, but not when each event arrived"
		if wait, _ := time.ParseDuration(saved.response["duration"].Str); wait > 0 {
			remark += ". The headers came after " + units.Duration(wait) // go-vcr stops its clock before the body.
		}
		trace := e.untimedTrace(remark)
		if !hasStatus {
			trace.Response = nil
		}
		if isLast && (damage != "" || !hasStatus && e.request.URL != "") { // Most tools write the status last.
			trace.End.Detail = probe.CutRecording
		}
		calls.add(e, trace)
	}
	switch traces := calls.streams(damage); {
	case len(traces) > 0:
		return traces, nil
	case damage != "":
		return nil, fmt.Errorf("it is a cassette, but %s before any stream", damage)
	case calls.bodiless > 0:
		return nil, fmt.Errorf("it is a cassette that has %s, but was saved without the body", calls.countBodiless())
	}
	return nil, fmt.Errorf("it is a cassette of %s, with no stream. Record a call that streams", calls.count())
}
