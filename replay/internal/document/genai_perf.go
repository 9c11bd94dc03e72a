package document

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

const genAIPerf = "GenAI-Perf"

var genAIPerfRemarks = []string{"a request from GenAI-Perf's export, timed by the benchmark as each response came"}

// readGenAIPerf reads profile_export.json, in which each experiment is a run at one concurrency or rate.
func readGenAIPerf(file io.Reader, _ Options) ([]probe.Trace, error) {
	var list resultList
	d, runs := newDecoder(file), 0
	err := d.eachAt([]string{"experiments", "[]"}, func() error {
		runs++
		run := &probe.BenchmarkRun{
			Tool: genAIPerf, Label: fmt.Sprint("run ", runs), Summary: noSummary("it is in another file"),
			Notes: []string{"GenAI-Perf's summary is in another file, profile_export_genai_perf.json. It ignores " +
				"reasoning and counts with its own tokenizer, and what it calls ITL is TPOT."},
		}
		return d.eachField(func(name string) error {
			if name == "requests" {
				return d.eachElement(func() error { return list.readExportedRequest(d, run) })
			}
			value, err := d.ReadValue()
			if load := gjson.GetBytes(value, "value"); name == "experiment" && load.Type == gjson.Number {
				run.Label += fmt.Sprintf(" at %.20s %g", gjson.GetBytes(value, "mode").Str, load.Num)
			}
			return err
		})
	})
	if err == nil && !slices.ContainsFunc(list.traces, hasOutput) {
		list.traces = nil
	}
	return list.finish(genAIPerf, err, "no request with any text. Run it on a chat endpoint, with --streaming")
}

func (l *resultList) readExportedRequest(d decoder, run *probe.BenchmarkRun) error {
	value, err := d.ReadValue()
	if err != nil {
		return err
	}
	request := gjson.ParseBytes(value)
	start := request.Get("timestamp").Int()
	trace := probe.Trace{Header: probe.Header{
		Started: time.Unix(0, start).UTC(), Remarks: genAIPerfRemarks,
		Request: newRequest("", nil, request.Get("request_inputs.payload").Str),
	}}
	for _, at := range request.Get("response_timestamps").ForEach {
		if err := l.countChunk(); err != nil {
			return err
		}
		trace.Reads = append(trace.Reads, probe.Read{At: max(trace.Duration(), between(start, at.Int()))})
	}
	outputs := 0
	for _, output := range request.Get("response_outputs").ForEach {
		text := output.Get("response")
		if !text.Exists() && output.Get("text_output").Exists() { // Triton's own API gives the text, already decoded.
			text, trace.Header.Unit = output.Get("text_output"), probe.UnitEvent
		}
		if outputs++; outputs <= len(trace.Reads) {
			trace.Reads[outputs-1].Data = text.Str
		}
	}
	if outputs != len(trace.Reads) || start <= 0 {
		const unmatched = "it holds %s's results, but request %d lacks its start, or has %d times for %d responses"
		return fmt.Errorf(unmatched, genAIPerf, len(l.traces)+1, len(trace.Reads), outputs)
	}
	if trace.End = (&probe.End{At: trace.Duration(), Cause: probe.EOF}); outputs == 0 {
		trace.Header.Clock = probe.ClockNone
	}
	trace.Reads = slices.DeleteFunc(trace.Reads, func(read probe.Read) bool { return read.Data == "" })
	if trace.Header.Unit == probe.UnitBytes {
		closeEvents(trace.Reads)
	}
	return l.add(run, trace)
}

// closeEvents restores the blank line after a response that is a whole event, where the export has left it out.
func closeEvents(reads []probe.Read) {
	for i, read := range reads {
		data, isEvent := strings.CutPrefix(read.Data[strings.LastIndexByte(read.Data, '\n')+1:], "data:")
		isLastOfIt := i+1 == len(reads) || strings.HasPrefix(reads[i+1].Data, "data:")
		if data = strings.TrimSpace(data); isEvent && isLastOfIt && (data == "[DONE]" || isJSON(data)) {
			reads[i].Data += "\n\n"
		}
	}
}
