package document

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A servingResult is one run of vLLM's serving benchmark, or of SGLang's, which began as a copy of it.
// Its lists have an element for each request, and its times are in seconds.
type servingResult struct {
	fields map[string]gjson.Result // those that are one number or text
	lists  map[string][]float64
	gaps   [][]time.Duration
	errors []string
	isCut  bool
}

var numberLists = []string{"ttfts", "input_lens", "output_lens", "start_times", "latencies"}

func readServingResults(file io.Reader, _ Options) ([]probe.Trace, error) {
	var list resultList
	var runs []*probe.BenchmarkRun
	d, last, withoutDetails := newDecoder(withoutNonFinite(file)), &servingResult{}, 0
	err := d.eachRecord(func() error {
		last = &servingResult{fields: map[string]gjson.Result{}, lists: map[string][]float64{}}
		err := d.eachField(func(name string) error { return last.readField(d, name, &list) })
		if last.isCut = err != nil; len(last.gaps) == 0 && !last.isCut {
			withoutDetails++
		} else if len(last.gaps) > 0 {
			runs = append(runs, &probe.BenchmarkRun{Label: fmt.Sprint("run ", len(runs)+withoutDetails+1)})
			return cmp.Or(err, last.addTo(&list, runs[len(runs)-1]))
		}
		return err
	})
	if len(runs) == 1 && withoutDetails == 0 {
		runs[0].Label = ""
	}
	tool, flag := last.tool()
	if withoutDetails > 0 {
		list.noteOnFile("left out of the file: " + units.Count(withoutDetails, "run") + " saved without " + flag)
	}
	return list.finish(tool, err, "only their summary, and no single request. Run the benchmark again with "+flag)
}

// tool also returns the flag that makes it save each request.
func (r *servingResult) tool() (name, detailsFlag string) {
	if r.fields["total_output_tokens_retokenized"].Exists() {
		return "SGLang", "--output-details"
	}
	return "vLLM", "--save-detailed"
}

func (r *servingResult) readField(d decoder, name string, list *resultList) error {
	switch kind := d.PeekKind(); {
	case name == "itls":
		return eachRequest(d, func() error { return r.readGaps(d, list) })
	case name == "errors":
		return eachRequest(d, func() error {
			text, err := d.ReadValue()
			if err == nil {
				r.errors = append(r.errors, lastLine(gjson.ParseBytes(text).Str))
			}
			return err
		})
	case slices.Contains(numberLists, name):
		return eachRequest(d, func() error {
			if d.PeekKind() == 'n' && name != "ttfts" { // A null count or start is only unknown.
				r.lists[name] = append(r.lists[name], 0)
				return d.SkipValue()
			}
			number, err := d.readNumber()
			if err == nil {
				r.lists[name] = append(r.lists[name], number)
			}
			return err
		})
	case kind == '[' || kind == '{':
		return d.SkipValue()
	}
	const maxFields = 1000
	value, err := d.ReadValue()
	if err == nil && len(r.fields) < maxFields {
		r.fields[name] = gjson.ParseBytes(value)
	}
	return err
}

func eachRequest(d decoder, read func() error) error {
	count := 0
	return d.eachElement(func() error {
		if count++; count > maxRequests {
			return errRequestCount
		}
		return read()
	})
}

func (r *servingResult) readGaps(d decoder, list *resultList) error {
	var gaps []time.Duration
	err := d.eachElement(func() error {
		seconds, err := d.readNumber()
		gaps = append(gaps, fromMs(seconds*1000))
		return cmp.Or(err, list.countChunk())
	})
	if err == nil {
		r.gaps = append(r.gaps, gaps)
	}
	return err
}

// at returns a request's element of a list, or 0 if the file lacks it.
func (r *servingResult) at(list string, request int) float64 {
	if request < len(r.lists[list]) {
		return r.lists[list][request]
	}
	return 0
}

func (r *servingResult) addTo(list *resultList, run *probe.BenchmarkRun) error {
	run.Tool, _ = r.tool()
	for _, name := range numberLists {
		if values := r.lists[name]; len(values) != len(r.gaps) && !r.isCut && (values != nil || name == "ttfts") {
			const unequal = "it holds %s's results, but they have %d %s for %d itls, so the requests cannot be matched"
			return fmt.Errorf(unequal, run.Tool, len(values), name, len(r.gaps))
		}
	}
	run.Summary = readSummary(func(name string) probe.Figure {
		if field := r.fields[name]; field.Type == gjson.Number && !math.IsInf(field.Num, 0) {
			return probe.Known(field.Num)
		}
		return probe.Unknown("the file lacks it")
	})
	requests, remarks := r.requests(), r.remarks(run.Tool)
	run.Notes = r.explain(run.Tool, requests)
	// The starts are on a monotonic clock, which only the requests of one run are sure to share.
	firstStart := math.Inf(1)
	for _, start := range r.lists["start_times"] {
		if start > 0 {
			firstStart = min(firstStart, start)
		}
	}
	clock := fmt.Sprintf("benchmark-%x", math.Float64bits(firstStart))
	for i, request := range requests {
		trace := request.trace(remarks)
		trace.Header.Request.Model = r.fields["model_id"].Str
		if start := r.at("start_times", i); start > 0 {
			trace.Header.LocalStart = probe.LocalStart{Clock: clock, At: fromMs((start - firstStart) * 1000)}
		}
		if err := list.add(run, trace); err != nil {
			return err
		}
	}
	return nil
}

func (r *servingResult) requests() []timedRequest {
	requests := make([]timedRequest, min(len(r.gaps), len(r.lists["ttfts"])))
	withoutError := 0
	for i := range requests {
		requests[i] = timedRequest{
			ttft: fromMs(r.at("ttfts", i) * 1000), gaps: r.gaps[i], latency: fromMs(r.at("latencies", i) * 1000),
			input: int(r.at("input_lens", i)), output: int(r.at("output_lens", i)),
		}
		if requests[i].hasOutput = requests[i].ttft > 0; i < len(r.errors) {
			requests[i].failure = r.errors[i]
		}
		if requests[i].failure == "" {
			withoutError++
		}
	}
	// A failure may have no message, and then only its output of 0 and the count of completed requests show it.
	allCompleted := len(r.errors) >= len(requests) && r.fields["completed"].Num >= float64(withoutError)
	for i, request := range requests {
		requests[i].isComplete = request.failure == "" && (allCompleted || request.hasOutput && request.output > 0)
	}
	return requests
}

func (r *servingResult) remarks(tool string) []string {
	remarks := []string{"a request from " + tool + "'s results, timed by the benchmark as it read each chunk"}
	switch backend := r.fields["backend"].Str; {
	case tool == "vLLM":
		return append(remarks, "vLLM also times the events with no text, such as a role or a finish, "+
			"and they cannot be told from chunks here")
	case backend == "sglang" || backend == "sglang-native":
		return append(remarks, "SGLang parts the gap before a chunk evenly among its tokens, so bursts cannot be seen")
	}
	return remarks
}

// explain says why the tool's summary differs from one of the requests that the file holds.
func (r *servingResult) explain(tool string, requests []timedRequest) (notes []string) {
	completed, empty, sum := 0, 0, time.Duration(0)
	for _, request := range requests {
		if !request.isComplete {
			continue
		}
		if completed, sum = completed+1, sum+request.ttft; !request.hasOutput {
			empty++
		}
	}
	if covered := int(r.fields["completed"].Int()); covered > completed {
		const covers = "%s's summary covers %s that completed, but the file holds only %d of them."
		notes = append(notes, fmt.Sprintf(covers, tool, units.Count(covered, "request"), completed))
	}
	if empty > 0 {
		note := fmt.Sprintf("%d of the %d had no output. %s counts each with a TTFT of 0", empty, completed, tool)
		if mean := func(count int) string { return units.Time(units.Ms(sum) / float64(count)) }; empty < completed {
			note += fmt.Sprintf(", which pulls their mean from %s to %s", mean(completed-empty), mean(completed))
		}
		notes = append(notes, note+". tokbeat leaves them out.")
	}
	if failed := len(requests) - completed; failed > 0 {
		notes = append(notes, "Both leave out the "+units.Count(failed, "request")+" that did not complete.")
	}
	return append(notes, "What "+tool+" calls ITL is the gap. Its TPOT runs on to the events after the last chunk, "+
		"and so can be a little longer.")
}
