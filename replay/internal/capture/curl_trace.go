package capture

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/textfile"
)

// The parts of the line that opens a dump, as in "09:15:02.400000 [0-0] <= Recv data, 58 bytes (0x3a)".
const (
	dumpTime      = `(?:(\d\d:\d\d:\d\d[.,]\d+) )?`
	dumpTransfer  = `(?:\[(\w+)-\w+\] )?`
	dumpDirection = `(?:=> (Send)|<= Recv) `
	dumpContent   = `(header|data|SSL data), (\d+) bytes`
)

var (
	dumpHeading = regexp.MustCompile(`^\s*` + dumpTime + dumpTransfer + dumpDirection + dumpContent)
	dumpRowLine = regexp.MustCompile(`^\s*([0-9a-f]{4,8}):(?: (.*))?$`)
	hexRow      = regexp.MustCompile(`^(?:[0-9a-f]{2} ){1,16}`)
	// httpChunkSize matches the line that opens each piece of a body with Transfer-Encoding: chunked.
	httpChunkSize = regexp.MustCompile(`^[0-9a-fA-F]+(;.*)?\r\n`)
)

var errBinaryAsASCII = errors.New("the body is compressed or binary, and --trace-ascii has lost its bytes: " +
	"capture with curl --trace")

const (
	curlTraceRemark = "a curl trace: times count from the request's headers, so DNS, connect and TLS are left out"
	asciiRemark     = "--trace-ascii writes non-ASCII text as dots, which skews the estimate; curl --trace keeps it"
)

func isCurlTrace(content string) bool {
	const maxHeadingBytes = 64
	at := strings.Index(content, "<= Recv header, ")
	if at < 0 && len(content) >= StartBytes { // The request is so long that the response lies beyond the start.
		at = strings.Index(content, "=> Send header, ")
	}
	if at < 0 {
		return false
	}
	lineStart := strings.LastIndexAny(content[:at], "\r\n") + 1
	return dumpHeading.MatchString(content[lineStart:min(len(content), at+maxHeadingBytes)])
}

// A dump is one block of a trace: what curl sent or received at one moment.
type dump struct {
	line     int
	at       time.Duration
	transfer string // its id, with --trace-ids
	sent     bool
	part     string // header, data or SSL data
	size     int    // in bytes, as its heading says
	rows     []dumpRow
}

type dumpRow struct {
	offset int
	text   string
}

// readDumps parses the output of curl --trace or --trace-ascii. timed says whether it was made with --trace-time.
func readDumps(file io.Reader) (dumps []dump, timed, usesTLS bool, err error) {
	var clock dayClock
	// Spaces at a row's end are data, unless a heading has some too: then an editor or a mailer has padded every line.
	padded := false
	lines := textfile.NewScanner(file)
	for number := 1; lines.Scan(); number++ {
		line := lines.Text()
		if line == "" {
			continue
		}
		usesTLS = usesTLS || strings.Contains(line, "SSL connection using")
		if trimmed := strings.TrimRight(line, " \t"); padded || trimmed != line && dumpHeading.MatchString(line) {
			line, padded = trimmed, true
		}
		if row := dumpRowLine.FindStringSubmatch(line); row != nil && len(dumps) > 0 {
			offset, _ := strconv.ParseInt(row[1], 16, 64)
			last := &dumps[len(dumps)-1]
			last.rows = append(last.rows, dumpRow{int(offset), row[2]})
		} else if match := dumpHeading.FindStringSubmatch(line); match != nil {
			size, _ := strconv.Atoi(match[5])
			d := dump{line: number, transfer: match[2], sent: match[3] != "", part: match[4], size: size}
			if stamp := findTimestamp(match[1]); stamp.exists() {
				d.at, timed = clock.unwrap(stamp.value), true
			}
			dumps = append(dumps, d)
		}
	}
	return dumps, timed, usesTLS, lines.Err()
}

// bytes rebuilds a dump's data. whole is false if rows are missing or clipped.
func (d dump) bytes(isHex bool) (data string, whole bool) {
	const asciiWidth = 64 // the most bytes in a row of --trace-ascii, apart from a CRLF
	var out strings.Builder
	for i, row := range d.rows {
		end := d.size
		if i+1 < len(d.rows) {
			end = d.rows[i+1].offset
		}
		text, size := row.text, end-row.offset
		switch missing := size - len(text); {
		case row.offset != out.Len() || size < 0 || size > asciiWidth+2:
			return out.String(), false
		case isHex:
			decoded, _ := hex.DecodeString(strings.ReplaceAll(hexRow.FindString(text+" "), " ", ""))
			text = string(decoded[:min(size, len(decoded))])
		case missing <= 0:
			text = text[:size]
		case missing == 1 || size == asciiWidth && missing > 2: // An editor has trimmed the row's spaces.
			text += strings.Repeat(" ", missing)
		default: // curl ends a row at CRLF, and leaves that out.
			text += strings.Repeat(" ", missing-2) + "\r\n"
		}
		out.WriteString(text)
	}
	return out.String(), out.Len() == d.size
}

// A transfer is one request and its response.
type transfer struct {
	sentAt   time.Duration
	request  strings.Builder
	received []probe.Read
	hasBody  bool
	chunked  bool // The body still has its chunk sizes, which not every curl shows.
}

func readCurlTrace(file io.Reader, _ Options) ([]probe.Trace, error) {
	dumps, timed, usesTLS, err := readDumps(file)
	if err != nil {
		return nil, err
	}
	isHex := true
	for _, d := range dumps {
		if d.part == "header" && len(d.rows) > 0 {
			isHex = hexRow.MatchString(d.rows[0].text)
			break
		}
	}
	transfers, err := groupTransfers(dumps, isHex)
	if err != nil {
		return nil, err
	}
	scheme := "http"
	if usesTLS {
		scheme = "https"
	}
	var traces []probe.Trace
	for _, t := range transfers {
		trace, isCall, err := t.trace(scheme, timed, isHex)
		if err != nil {
			return nil, err
		}
		if start := &trace.Header.LocalStart; start.Clock != "" {
			start.CurlRun = transfers[0].sentAt.String()
		}
		if isCall {
			traces = append(traces, trace)
		}
	}
	return traces, nil
}

// groupTransfers joins dumps into transfers. Only the last dump may be incomplete, as in a trace that was cut.
func groupTransfers(dumps []dump, isHex bool) (transfers []*transfer, err error) {
	open := map[string]*transfer{}
	for i, d := range dumps {
		if d.part == "SSL data" {
			continue
		}
		data, whole := d.bytes(isHex)
		if !whole && i < len(dumps)-1 {
			const incomplete = "curl announces %d bytes here, and the rows below hold %d: lines are missing or clipped"
			return nil, LineError{d.line, fmt.Errorf(incomplete, d.size, len(data))}
		}
		t := open[d.transfer]
		if t == nil || d.sent && d.part == "header" && len(t.received) > 0 {
			t = &transfer{sentAt: d.at}
			open[d.transfer], transfers = t, append(transfers, t)
		}
		if d.sent {
			t.request.WriteString(data)
			continue
		}
		if d.part == "data" && !t.hasBody {
			t.hasBody, t.chunked = true, httpChunkSize.MatchString(data)
		}
		t.received = append(t.received, probe.Read{At: d.at, Data: data})
	}
	return transfers, nil
}

// trace returns the transfer's stream. isCall is false if the transfer is no call to a model.
func (t *transfer) trace(scheme string, timed, isHex bool) (trace probe.Trace, isCall bool, err error) {
	reader := body.NewHTTP1(body.FromReads(t.received))
	response, _, headErr := reader.Head()
	if headErr != nil {
		return trace, false, nil //nolint:nilerr // A transfer with no response is no stream.
	}
	if !isHex && hasBinaryBody(response) {
		return trace, false, errBinaryAsASCII
	}
	if !t.chunked {
		reader.Unframed()
	}
	// curl shows an HTTP/2 request as text too, but package http does not accept its version.
	sent := strings.Replace(t.request.String(), " HTTP/2\r\n", " HTTP/1.1\r\n", 1)
	request, method, hasRequest := readRequest(bufio.NewReader(strings.NewReader(sent)), scheme)
	header, remark := probe.Header{Request: request}, curlTraceRemark
	switch {
	case !timed:
		header.Clock, remark = probe.ClockNone, "a curl trace with no times: add --trace-time"
	case !hasRequest:
		header.Origin, remark = probe.OriginUnknown, "a curl trace without its request, so there is no TTFT"
	}
	if header.Remarks = []string{remark}; timed {
		header.LocalStart = probe.LocalStart{Clock: probe.LocalTimeOfDay, At: t.sentAt}
	}
	trace, err = readResponse(response, reader.Next, t.sentAt)
	if !isHex {
		header.Remarks = append(header.Remarks, asciiRemark)
		restoreNewlines(trace.Reads)
	}
	trace.Header = header
	return trace, looksLikeCall(method, trace), err
}

func hasBinaryBody(response probe.Response) bool {
	encoding := response.Headers["content-encoding"]
	return encoding != "" && encoding != "identity" || strings.Contains(response.Headers["content-type"], "eventstream")
}
