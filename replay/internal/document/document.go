// Package document imports the files that are one JSON or YAML document, or a series of one tool's records:
// HARs, cassettes and the results of benchmarks. It also names those of that kind that hold no chunks.
package document

import (
	"bufio"
	"io"
	"slices"

	"tokbeat/probe"
)

// startBytes is the most of a file's start that is searched for the keys of a format.
const startBytes = 1 << 20

// Options are what the readers need from outside.
type Options struct {
	// TextField is as in probe.Header.
	TextField string
	// ReadLog parts lines of timed events into streams. A WebSocket's messages are read with it.
	ReadLog func(lines string) ([]probe.Trace, error)
}

type reader func(file io.Reader, options Options) ([]probe.Trace, error)

// A jsonFormat is told by the keys of the file's first value.
type jsonFormat struct {
	// keys has a list of paths for each layout of the format. A file needs every path of one list.
	keys [][]string
	read reader
}

var jsonFormats = slices.Concat([]jsonFormat{
	{[][]string{{"log.entries[]"}, {"log.creator.name", "log.version"}}, readHAR},
	{[][]string{{"interactions[].request", "interactions[].response"}}, readJSONCassette},
	{[][]string{
		{"itls[][]"}, {"completed", "total_output_tokens_retokenized"},
		{"completed", "total_input_tokens", "request_throughput"}, {"completed", "duration", "generated_texts[]"},
	}, readServingResults},
	{[][]string{
		{"metadata.x_request_id", "metadata.record_processor_id"},
		{"metadata.request_start_ns", "metrics"}, {"metadata.timestamp_ns", "metrics.request_latency.unit"},
		{"start_perf_ns", "responses[]"}, {"start_perf_ns", "payload"},
	}, readAIPerf},
	{[][]string{
		{"experiments[].requests[]", "experiments[].experiment.mode"},
		{"experiments[].requests[].response_timestamps"},
	}, readGenAIPerf},
}, chunklessFormats)

// readerFor returns nil for a file in no format of this package.
func readerFor(start string) reader {
	if yamlCassetteStart.MatchString(start) {
		return readYAMLCassette
	}
	paths := keyPaths(start)
	lacksOne := func(keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return !paths[key] })
	}
	for _, format := range jsonFormats {
		if slices.ContainsFunc(format.keys, func(keys []string) bool { return !lacksOne(keys) }) {
			return format.read
		}
	}
	return nil
}

// Recognises reports whether a file that starts with this text is for Read.
func Recognises(start string) bool { return readerFor(start[:min(len(start), startBytes)]) != nil }

// Read returns the streams of a file, or none if Recognises would not take it.
func Read(file io.Reader, options Options) ([]probe.Trace, error) {
	buffered := bufio.NewReaderSize(file, startBytes)
	start, _ := buffered.Peek(startBytes)
	read := readerFor(string(start))
	if read == nil {
		return nil, nil
	}
	return read(buffered, options)
}

// remarkOnAll adds a remark about the file to each of its streams.
func remarkOnAll(traces []probe.Trace, remark string) {
	for i := range traces {
		traces[i].Header.Remarks = append(slices.Clip(traces[i].Header.Remarks), remark)
	}
}
