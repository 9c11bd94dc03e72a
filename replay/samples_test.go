package replay

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"golang.org/x/text/encoding/unicode"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// events is the reply that every sample holds. Where a sample has times, they are 20 and then 30 ms apart.
var events = []string{
	`{"choices":[{"delta":{"content":"Tide"}}]}`,
	`{"choices":[{"delta":{"content":" café"}}]}`,
	`{"choices":[{"delta":{"content":" 1.5"},"finish_reason":"stop"}]}`,
}

const sampleAnswer = "Tide café 1.5"

// These lines give the same answer in Anthropic's dialect, whose events have no id.
const (
	anthropicStart = `data: {"type":"message_start","message":{}}` + "\n"
	anthropicDelta = `data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"Tide café 1.5"}}` + "\n"
	anthropicStop  = `data: {"type":"message_stop"}` + "\n"
)

var (
	timesOfDay = []string{"09:15:02.400", "09:15:02.420", "09:15:02.450"}
	epochLog   = dataLines("1767000000.400", "1767000000.420", "1767000000.450")
	bareBody   = lines("data: <E>\n", "", "", "")
)

// lines writes one line for each time. In format, <T> stands for the time and <E> for the event at the same index.
func lines(format string, times ...string) (text string) {
	for i, at := range times {
		text += strings.NewReplacer("<T>", at, "<E>", events[i]).Replace(format) + "\n"
	}
	return text
}

// dataLines writes the events as lines of SSE, each with its time in front.
func dataLines(times ...string) string { return lines("<T> data: <E>", times...) }

func utf16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func gzipOf(text string) string {
	var file strings.Builder
	writer := gzip.NewWriter(&file)
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return file.String()
}

const (
	requestBytes = "POST /v1/chat/completions HTTP/1.1\r\n" +
		"Host: h\r\nAuthorization: Bearer sk-secret-key\r\nContent-Length: 13\r\n\r\n" +
		`{"model":"m"}`
	headBytes     = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
	lastHTTPChunk = "0\r\n\r\n"
)

// httpChunk returns an event as a piece of a body with Transfer-Encoding: chunked.
func httpChunk(i int) string {
	event := "data: " + events[i] + "\n\n"
	return fmt.Sprintf("%x\r\n%s\r\n", len(event), event)
}

// A rowWriter returns the first row that curl prints of some data, and how many bytes that row covers.
type rowWriter func(data string) (row string, size int)

// hexRow writes a row as curl --trace does.
func hexRow(data string) (row string, size int) {
	data = data[:min(len(data), 16)]
	return fmt.Sprintf("%-48s%s", fmt.Sprintf("% x", data), printable(data)), len(data)
}

// asciiRow writes a row as curl --trace-ascii does, which ends a row at a CRLF and leaves that out.
func asciiRow(data string) (row string, size int) {
	const width = 64
	if end := strings.Index(data, "\r\n"); end >= 0 && end <= width {
		return printable(data[:end]), end + len("\r\n")
	}
	size = min(len(data), width)
	return printable(data[:size]), size
}

func printable(data string) string {
	text := []byte(data)
	for i, c := range text {
		if c < ' ' || c > '~' {
			text[i] = '.'
		}
	}
	return string(text)
}

// curlDump writes one block of a trace. Its time has three decimals.
func curlDump(write rowWriter, at, heading, data string) string {
	dump := fmt.Sprintf("%s000 %s, %d bytes (0x%[3]x)\n", at, heading, len(data))
	for offset := 0; offset < len(data); {
		row, size := write(data[offset:])
		dump += fmt.Sprintf("%04x: %s\n", offset, row)
		offset += size
	}
	return dump
}

// curlTrace writes the whole exchange as curl does, with the request at 09:15:02.
func curlTrace(write rowWriter) string {
	return curlDump(write, "09:15:02.000", "=> Send header", requestBytes) +
		curlDump(write, "09:15:02.100", "<= Recv header", headBytes) +
		curlDump(write, timesOfDay[0], "<= Recv data", httpChunk(0)) +
		curlDump(write, timesOfDay[1], "<= Recv data", httpChunk(1)) +
		curlDump(write, timesOfDay[2], "<= Recv data", httpChunk(2)+lastHTTPChunk)
}

// A segment is one TCP packet between a client and a server.
type segment struct {
	ms         float64
	fromServer bool
	seq        int // 0 for the SYN, so the first byte of data has 1
	data       string
	fin        bool
}

func (s segment) packet() (gopacket.CaptureInfo, []byte) {
	tcp := &layers.TCP{SrcPort: 50000, DstPort: 80, Seq: uint32(s.seq), SYN: s.seq == 0, FIN: s.fin}
	if s.fromServer {
		tcp.SrcPort, tcp.DstPort = tcp.DstPort, tcp.SrcPort
	}
	loopback, noMAC := net.IP{127, 0, 0, 1}, make([]byte, 6)
	ip := &layers.IPv4{Version: 4, Protocol: layers.IPProtocolTCP, SrcIP: loopback, DstIP: loopback}
	link := &layers.Ethernet{SrcMAC: noMAC, DstMAC: noMAC, EthernetType: layers.EthernetTypeIPv4}
	buffer, options := gopacket.NewSerializeBuffer(), gopacket.SerializeOptions{FixLengths: true}
	_ = gopacket.SerializeLayers(buffer, options, link, ip, tcp, gopacket.Payload(s.data))
	at, size := time.Unix(1767000000, 0).Add(units.FromMs(s.ms)), len(buffer.Bytes())
	return gopacket.CaptureInfo{Timestamp: at, CaptureLength: size, Length: size}, buffer.Bytes()
}

// exchangeSegments has the request at 0 ms. One segment of the reply is sent twice, and two are out of order.
func exchangeSegments() []segment {
	first := headBytes + httpChunk(0)
	second, third := 1+len(first), 1+len(first+httpChunk(1))
	return []segment{
		{ms: -2},
		{ms: -1, fromServer: true},
		{ms: 0, seq: 1, data: requestBytes},
		{ms: 400, fromServer: true, seq: 1, data: first},
		{ms: 405, fromServer: true, seq: 1, data: first},
		{ms: 410, fromServer: true, seq: second + 10, data: httpChunk(1)[10:]},
		{ms: 420, fromServer: true, seq: second, data: httpChunk(1)[:10]},
		{ms: 450, fromServer: true, seq: third, data: httpChunk(2) + lastHTTPChunk},
	}
}

func pcapOf(segments []segment) string {
	var file bytes.Buffer
	writer := pcapgo.NewWriter(&file)
	_ = writer.WriteFileHeader(65535, layers.LinkTypeEthernet)
	for _, s := range segments {
		_ = writer.WritePacket(s.packet())
	}
	return file.String()
}

func pcapngOf(segments []segment) string {
	var file bytes.Buffer
	writer, _ := pcapgo.NewNgWriter(&file, layers.LinkTypeEthernet)
	for _, s := range segments {
		_ = writer.WritePacket(s.packet())
	}
	_ = writer.Flush()
	return file.String()
}

// imported returns the report of a file that must hold exactly one stream.
func imported(t *testing.T, content string, options Options) *probe.Report {
	t.Helper()
	traces, err := Read(strings.NewReader(content), "f", options)
	if err != nil || len(traces) != 1 {
		t.Fatalf("%d streams, %v, in\n%s", len(traces), err, content)
	}
	return probe.Inspect(traces[0]).Report()
}

func hasRemark(r *probe.Report, part string) bool {
	return strings.Contains(fmt.Sprint(r.Remarks), part)
}

// A fileCase is a file and what it should give.
type fileCase struct {
	content string
	want    string // each stream's answer, gaps and ending, joined by " | ", or else the start of the error
	remark  string // a part of the first stream's remarks
}

// The values of fileCase.want for the sample reply.
const (
	wholeReply   = "Tide café 1.5 [20 30] complete"
	untimedReply = "Tide café 1.5 [] complete"
)

func checkCases(t *testing.T, cases map[string]fileCase) {
	t.Helper()
	for name, c := range cases {
		traces, err := Read(strings.NewReader(c.content), "f", Options{})
		if err != nil {
			if !strings.HasPrefix(err.Error(), c.want) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		var streams []string
		for _, trace := range traces {
			r := probe.Inspect(trace).Report()
			stream := fmt.Sprintf("%s %v %s", r.Answer, r.Gaps.Samples, r.Ending.Kind)
			streams = append(streams, strings.TrimSpace(stream))
		}
		got, remarks := strings.Join(streams, " | "), fmt.Sprint(traces[0].Header.Remarks)
		if got != c.want || !strings.Contains(remarks, c.remark) {
			t.Errorf("%s: %q, with the remarks %s", name, got, remarks)
		}
	}
}
