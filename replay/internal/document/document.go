// Package document imports the files that are one JSON or YAML document, or a series of one tool's records:
// HARs, cassettes and the results of benchmarks. It also names those of that kind that hold no chunks.
package document

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe"
)

// Options are what the readers need from outside.
type Options struct {
	// TextField is as in probe.Header.
	TextField string
	// ReadLog reads lines of events, for a WebSocket's messages and for a body that has the server's own times.
	ReadLog func(lines string) ([]probe.Trace, error)
}

// A Reader returns the streams of a whole file.
type Reader func(file io.Reader, options Options) ([]probe.Trace, error)

// A jsonFormat is told by the keys of the file's first value.
type jsonFormat struct {
	// keys has a list of paths for each layout of the format. A file needs every path of one list.
	keys [][]string
	read Reader
}

var jsonFormats = slices.Concat([]jsonFormat{
	{[][]string{{"log.entries[]"}, {"log.creator.name", "log.version"}}, readHAR},
	{[][]string{
		{"itls[][]"}, {"[].itls[][]"}, {"completed", "total_output_tokens_retokenized"},
		{"completed", "total_input_tokens", "request_throughput"}, {"completed", "duration", "generated_texts[]"},
	}, readServingResults},
	{[][]string{
		{"metadata.x_request_id", "metadata.record_processor_id"}, {"[].metadata.record_processor_id"},
		{"metadata.request_start_ns", "metrics"}, {"metadata.timestamp_ns", "metrics.request_latency.unit"},
		{"start_perf_ns", "responses[]"}, {"start_perf_ns", "payload"},
	}, readAIPerf},
	{[][]string{
		{"experiments[].requests[]", "experiments[].experiment.mode"},
		{"experiments[].requests[].response_timestamps"},
	}, readGenAIPerf},
}, chunklessFormats)

// readerFor returns nil for a file in no format of this package.
func readerFor(start string) Reader {
	if isYAML(start) {
		return readYAML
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
	if mayBeJSONCassette(start) {
		return readJSONCassette
	}
	return nil
}

// pastedStart matches the comments and the opening of a code fence that may come before a pasted document.
var pastedStart = regexp.MustCompile("\\A(?:\\s*(?:```|#|//).*\n)*")

// withoutWrapping returns the document in a file's start, and where it begins. isWhole says that a fence closes it.
func withoutWrapping(start string) (document string, offset int, isWhole bool) {
	before := pastedStart.FindString(start)
	if document = start[len(before):]; strings.Contains(before, "```") {
		document, _, isWhole = strings.Cut(document, "\n```")
	}
	return document, len(before), isWhole
}

// Find returns the Reader for a file that starts with this text, or nil if it is in no format of this package.
func Find(start string) Reader {
	document, offset, isWhole := withoutWrapping(start)
	read := readerFor(document)
	if read == nil {
		return nil
	}
	return func(file io.Reader, options Options) ([]probe.Trace, error) {
		if isWhole {
			return read(strings.NewReader(document+"\n"), options)
		}
		if _, err := io.CopyN(io.Discard, file, int64(offset)); err != nil {
			return nil, err
		}
		return read(file, options)
	}
}

// RemarkOnAll adds a remark about the file to each of its streams.
func RemarkOnAll(traces []probe.Trace, remark string) {
	for i := range traces {
		traces[i].Header.Remarks = append(slices.Clip(traces[i].Header.Remarks), remark)
	}
}
