package capture

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/textfile"
)

var (
	curlBlock = regexp.MustCompile(`^\s*(?:(\d\d:\d\d:\d\d[.,]\d+) )?(?:\[(\w+)-\w+\] )?(?:=> (Send)|<= (Recv)) (header|data|SSL data), (\d+) bytes`)
	curlRow   = regexp.MustCompile(`^\s*([0-9a-f]{4,8}):(?: (.*))?$`)
	hexRow    = regexp.MustCompile(`^(?:[0-9a-f]{2} ){1,16}`)
	chunkSize = regexp.MustCompile(`^[0-9a-fA-F]+(;.*)?\r\n`)
)

func isCurlTrace(content string) bool {
	at := strings.Index(content, "<= Recv header, ")
	return at >= 0 && curlBlock.MatchString(content[strings.LastIndexAny(content[:at], "\r\n")+1:min(len(content), at+64)])
}

// A dump is one block of a trace: what curl sent or received at one moment.
type dump struct {
	line     int
	at       time.Duration
	transfer string
	sent     bool
	part     string
	size     int
	rows     []dumpRow
}

type dumpRow struct {
	offset int
	text   string
}

func readDumps(content string) (dumps []dump, timed bool) {
	var clock dayClock
	padded := false // an editor or a mailer has added spaces to the lines' ends
	for number, line := range textfile.Lines(content) {
		if trimmed := strings.TrimRight(line, " \t"); padded || trimmed != line && curlBlock.MatchString(line) {
			line, padded = trimmed, true
		}
		if row := curlRow.FindStringSubmatch(line); row != nil && len(dumps) > 0 {
			offset, _ := strconv.ParseInt(row[1], 16, 64)
			last := &dumps[len(dumps)-1]
			last.rows = append(last.rows, dumpRow{int(offset), row[2]})
		} else if match := curlBlock.FindStringSubmatch(line); match != nil {
			size, _ := strconv.Atoi(match[6])
			d := dump{line: number, transfer: match[2], sent: match[3] != "", part: match[5], size: size}
			if stamp, ok := findStamp(match[1]); ok {
				d.at, timed = clock.unwrap(stamp.time), true
			}
			dumps = append(dumps, d)
		}
	}
	return dumps, timed
}

// bytes rebuilds a dump's data. whole is false if rows are missing or clipped.
func (d dump) bytes(isHex bool) (data string, whole bool) {
	const asciiWidth = 64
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
		case missing == 1 || size == asciiWidth && missing > 2: // an editor trimmed the row's spaces
			text += strings.Repeat(" ", missing)
		default: // curl ends a row at CRLF, and leaves that out
			text += strings.Repeat(" ", missing-2) + "\r\n"
		}
		out.WriteString(text)
	}
	return out.String(), out.Len() == d.size
}

// A transfer is one request and its response.
type transfer struct {
	t0       time.Duration
	request  strings.Builder
	received []probe.Read
	hasBody  bool
	chunked  bool // the body still has its chunk sizes
}

func readCurlTrace(content string, _ Options) ([]probe.Trace, error) {
	dumps, timed := readDumps(content)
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
	if strings.Contains(content, "SSL connection using") {
		scheme = "https"
	}
	var traces []probe.Trace
	for _, t := range transfers {
		trace, isCall, err := t.trace(scheme, timed, isHex)
		if err != nil {
			return nil, err
		}
		if isCall {
			traces = append(traces, trace)
		}
	}
	return traces, nil
}

func groupTransfers(dumps []dump, isHex bool) (transfers []*transfer, err error) {
	open := map[string]*transfer{}
	for i, d := range dumps {
		if d.part == "SSL data" {
			continue
		}
		data, whole := d.bytes(isHex)
		if !whole && i < len(dumps)-1 {
			return nil, LineError{d.line, fmt.Errorf("curl announces %d bytes here, and the rows below hold %d: lines are missing or clipped", d.size, len(data))}
		}
		t := open[d.transfer]
		if t == nil || d.sent && d.part == "header" && len(t.received) > 0 {
			t = &transfer{t0: d.at}
			open[d.transfer], transfers = t, append(transfers, t)
		}
		if d.sent {
			t.request.WriteString(data)
			continue
		}
		if d.part == "data" && !t.hasBody {
			t.hasBody, t.chunked = true, chunkSize.MatchString(data)
		}
		t.received = append(t.received, probe.Read{At: d.at, Data: data})
	}
	return transfers, nil
}

func (t *transfer) trace(scheme string, timed, isHex bool) (trace probe.Trace, isCall bool, err error) {
	reader := body.NewHTTP1(body.FromReads(t.received))
	response, _, headErr := reader.Head()
	if headErr != nil {
		return trace, false, nil //nolint:nilerr // a transfer with no response is no stream
	}
	if !t.chunked {
		reader.Unframed()
	}
	sent := strings.Replace(t.request.String(), " HTTP/2\r\n", " HTTP/1.1\r\n", 1)
	request, method, hasRequest := readRequest(bufio.NewReader(strings.NewReader(sent)), scheme)
	header := probe.Header{Request: request, Remarks: []string{"a curl trace: times count from the request's headers, so DNS, connect and TLS are left out"}}
	switch {
	case !timed:
		header.Clock, header.Remarks = probe.ClockNone, []string{"a curl trace with no times: add --trace-time"}
	case !hasRequest:
		header.Origin, header.Remarks = probe.OriginUnknown, []string{"a curl trace without its request, so there is no TTFT"}
	}
	if isHex {
		trace, err = readResponse(header, response, reader.Next, t.t0)
		return trace, looksLikeCall(method, trace), err
	}
	if encoding := response.Headers["content-encoding"]; encoding != "" && encoding != "identity" || strings.Contains(response.Headers["content-type"], "eventstream") {
		return trace, false, errors.New("the body is compressed or binary, and --trace-ascii has lost its bytes: capture with curl --trace")
	}
	header.Remarks = append(header.Remarks, "--trace-ascii writes non-ASCII text as dots, which skews the estimate; curl --trace keeps it")
	trace, err = readResponse(header, response, reader.Next, t.t0)
	restoreNewlines(trace.Reads)
	return trace, looksLikeCall(method, trace), err
}
