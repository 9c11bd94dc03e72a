package probe

import "strings"

// An EndCode names one of tokbeat's own reasons for a stream's end, so that a program need not read its wording.
type EndCode int

// The codes. Most endings have none, because their Cause or Kind says all that is known.
const (
	NoEndCode          EndCode = iota
	EndRecordingCut            // the file stops before the stream ended, so its real ending is unknown
	EndOverLimit               // the reply passed one of tokbeat's limits on size
	EndOutOfFiles              // this machine had no file descriptor left for the connection
	EndUnprocessed             // the server refused the request, and promised that it had not acted on it
	EndTLSSetup                // the URL's scheme or a certificate does not suit the server
	EndHTMLPage                // the body is a web page; only an Ending has this code
	EndAfterNamedField         // it closed cleanly after text in the field that the user named; likewise
	EndAfterFoundField         // the same, in a field that tokbeat chose
	EndWithoutOutput           // the server finished a reply that has no output; only an Ending has this code
)

// CutRecording is the Detail of the End that stands in for one that a file lacks. To test for it, use [End.Code].
const CutRecording = "the recording is cut"

// Code says which of tokbeat's own reasons the Detail gives, if any.
//
// A recording stores only the Detail's text, so this is the one place where that text is interpreted. Released
// versions wrote these phrases into files: if a message is reworded, add the new phrase and keep the old one.
func (e End) Code() EndCode {
	switch {
	case e.Detail == CutRecording:
		return EndRecordingCut
	case strings.HasPrefix(e.Detail, "out of file descriptors"):
		return EndOutOfFiles
	case strings.Contains(e.Detail, "away unprocessed"):
		return EndUnprocessed
	case strings.Contains(e.Detail, "the limit of"):
		return EndOverLimit
	case strings.HasPrefix(e.Detail, "the server's certificate is from an unknown authority"),
		strings.HasPrefix(e.Detail, "the server wants a client certificate"),
		strings.HasPrefix(e.Detail, "the server does not speak TLS"):
		return EndTLSSetup
	}
	return NoEndCode
}

// HasAdvice reports whether the Detail already says what to do, so that a message need not add a finding's advice.
func (e Ending) HasAdvice() bool { return e.Code == EndOutOfFiles || e.Code == EndTLSSetup }
