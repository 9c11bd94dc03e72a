// Package document imports the files that are one JSON or YAML document, or a series of one tool's records:
// HARs, cassettes and the results of benchmarks. It also names those of that kind that hold no chunks.
package document

import (
	"bufio"
	"io"
	"regexp"
	"slices"
	"strings"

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

// Recognises reports whether a file that starts with this text is for Read.
func Recognises(start string) bool {
	document, _, _ := withoutWrapping(start[:min(len(start), startBytes)])
	return readerFor(document) != nil
}

// Read returns the streams of a file, or none if Recognises would not take it.
func Read(file io.Reader, options Options) ([]probe.Trace, error) {
	buffered := bufio.NewReaderSize(file, startBytes)
	start, _ := buffered.Peek(startBytes)
	document, offset, isWhole := withoutWrapping(string(start))
	read := readerFor(document)
	if read == nil {
		return nil, nil
	} else if isWhole {
		return read(strings.NewReader(document+"\n"), options)
	}
	_, _ = buffered.Discard(offset) // These bytes are in the buffer.
	return read(buffered, options)
}

// remarkOnAll adds a remark about the file to each of its streams.
func remarkOnAll(traces []probe.Trace, remark string) {
	for i := range traces {
		traces[i].Header.Remarks = append(slices.Clip(traces[i].Header.Remarks), remark)
	}
}
