package capture

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
	"github.com/gopacket/gopacket/tcpassembly"

	"tokbeat/probe"
	"tokbeat/probe/body"
)

const (
	pcapngMagic = "\x0a\x0d\x0d\x0a"
	// maxPacketBytes is tcpdump's own limit. It replaces the file's, since the reader allocates as much as that says.
	maxPacketBytes = 262144
)

// pcapMagics open a pcap file with times in microseconds or in nanoseconds, each in both byte orders.
var pcapMagics = []string{"\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}

var (
	errDamagedPackets = errors.New("the packet capture is damaged")
	errNoPlainHTTP    = errors.New("the packet capture holds no streamed reply in plain HTTP/1.1; " +
		"TLS and HTTP/2 cannot be read, so capture behind the gateway")
)

const (
	packetsRemark        = "a packet capture: each read is a packet, timed where it was captured"
	missingPacketsRemark = "packets are missing or clipped, so the stream is read up to the first hole; " +
		"capture with tcpdump -s 0"
)

func isPacketCapture(content string) bool {
	const fileHeaderBytes = 24
	return len(content) >= fileHeaderBytes && (slices.Contains(pcapMagics, content[:4]) || isPcapng(content))
}

type packetReader interface {
	gopacket.PacketDataSource
	LinkType() layers.LinkType
}

func openPackets(content string) (packetReader, error) {
	if strings.HasPrefix(content, pcapngMagic) {
		return pcapgo.NewNgReader(strings.NewReader(wholeBlocks(content)), pcapgo.DefaultNgReaderOptions)
	}
	reader, err := pcapgo.NewReader(strings.NewReader(content))
	if err == nil {
		reader.SetSnaplen(maxPacketBytes)
	}
	return reader, err
}

// A direction is one side's bytes of a TCP connection, in order.
type direction struct {
	start        time.Time // of the capture, from which the times count
	reads        []probe.Read
	closedAt     time.Duration // when its FIN or RST was seen
	lacksPackets bool          // The reads stop at the first packet that is missing.
	opposite     *direction
}

// Reassembled implements tcpassembly.Stream. Packets with the same time make one read.
func (d *direction) Reassembled(parts []tcpassembly.Reassembly) {
	for _, part := range parts {
		at := part.Seen.Sub(d.start)
		if n := len(d.reads); n > 0 {
			at = max(at, d.reads[n-1].At) // An early packet had to wait for the one before it.
			d.lacksPackets = d.lacksPackets || part.Skip != 0
		}
		if part.End {
			d.closedAt = at
		}
		switch n := len(d.reads); {
		case d.lacksPackets || len(part.Bytes) == 0:
		case n > 0 && d.reads[n-1].At == at && len(d.reads[n-1].Data) < maxPacketBytes:
			d.reads[n-1].Data += string(part.Bytes)
		default:
			d.reads = append(d.reads, probe.Read{At: at, Data: string(part.Bytes)})
		}
	}
}

// ReassemblyComplete implements tcpassembly.Stream.
func (d *direction) ReassemblyComplete() {}

type flowKey struct{ network, transport gopacket.Flow }

// directions makes a direction for each new flow, and pairs it with its opposite.
type directions struct {
	start  time.Time
	all    []*direction
	latest map[flowKey]*direction
}

// New implements tcpassembly.StreamFactory.
func (ds *directions) New(network, transport gopacket.Flow) tcpassembly.Stream {
	d := &direction{start: ds.start}
	if other := ds.latest[flowKey{network.Reverse(), transport.Reverse()}]; other != nil && other.opposite == nil {
		d.opposite, other.opposite = other, d
	}
	ds.all, ds.latest[flowKey{network, transport}] = append(ds.all, d), d
	return d
}

// assemble puts the packets of each TCP connection in order.
func assemble(content string) (flows *directions, err error) {
	defer func() {
		if recover() != nil { // The pcapng reader indexes options without checking their length.
			err = errDamagedPackets
		}
	}()
	packets, err := openPackets(content)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamagedPackets, err)
	}
	flows = &directions{latest: map[flowKey]*direction{}}
	assembler := tcpassembly.NewAssembler(tcpassembly.NewStreamPool(flows))
	for {
		data, info, err := packets.ReadPacketData()
		if err != nil { // A capture that was cut still has what came before.
			break
		}
		if !hasISOYear(info.Timestamp) {
			year := info.Timestamp.UTC().Year()
			return nil, fmt.Errorf("%w: a packet is dated in the year %d", errDamagedPackets, year)
		}
		flows.start = cmp.Or(flows.start, info.Timestamp)
		packet := gopacket.NewPacket(data, packets.LinkType(), gopacket.DecodeOptions{Lazy: true, NoCopy: true})
		if tcp, ok := packet.TransportLayer().(*layers.TCP); ok && packet.NetworkLayer() != nil {
			assembler.AssembleWithTimestamp(packet.NetworkLayer().NetworkFlow(), tcp, info.Timestamp)
		}
	}
	assembler.FlushAll()
	return flows, nil
}

func readPacketCapture(content string, _ Options) ([]probe.Trace, error) {
	flows, err := assemble(content)
	if err != nil {
		return nil, err
	}
	var traces []probe.Trace
	for _, server := range flows.all {
		found, err := readConnection(server)
		if err != nil {
			return nil, err
		}
		traces = append(traces, found...)
	}
	if len(traces) == 0 {
		return nil, errNoPlainHTTP
	}
	slices.SortStableFunc(traces, func(a, b probe.Trace) int { return a.Header.Started.Compare(b.Header.Started) })
	return traces, nil
}

type sentRequest struct {
	probe.Request
	method string
	at     time.Duration
}

// readRequests returns a client's requests, each with the time of the packet that held its first byte.
func readRequests(client *direction) (requests []sentRequest) {
	if client == nil {
		return nil
	}
	var all strings.Builder
	for _, read := range client.reads {
		all.WriteString(read.Data)
	}
	unread := strings.NewReader(all.String())
	buffered := bufio.NewReader(unread)
	for reads, passed := client.reads, 0; ; {
		offset := all.Len() - unread.Len() - buffered.Buffered()
		request, method, ok := readRequest(buffered, "http")
		if !ok {
			return requests
		}
		for passed+len(reads[0].Data) <= offset {
			passed, reads = passed+len(reads[0].Data), reads[1:]
		}
		requests = append(requests, sentRequest{request, method, reads[0].At})
	}
}

// readConnection returns the streams that a direction has sent, which are none unless it is an HTTP server's.
func readConnection(server *direction) (traces []probe.Trace, err error) {
	startsResponse := func(read probe.Read) bool { return strings.HasPrefix(read.Data, "HTTP/1.") }
	first := slices.IndexFunc(server.reads, startsResponse) // The capture may start in the middle of a response.
	if first < 0 {
		return nil, nil
	}
	requests := readRequests(server.opposite)
	responses := body.NewHTTP1(body.FromReads(server.reads[first:]))
	for {
		response, _, headErr := responses.Head()
		if headErr != nil {
			return traces, nil //nolint:nilerr // The connection has no more responses.
		}
		header := probe.Header{Clock: probe.ClockKernel, Remarks: []string{packetsRemark}}
		request := sentRequest{at: response.At}
		if len(requests) > 0 && requests[0].at <= response.At {
			request, requests = requests[0], requests[1:]
		} else {
			header.Origin = probe.OriginUnknown
			header.Remarks = append(header.Remarks, "the request is not in the capture, so there is no TTFT")
		}
		header.Request, header.Started = request.Request, server.start.Add(request.at)
		trace, err := readResponse(response, responses.Next, request.at)
		if err != nil {
			return nil, err
		}
		trace.Header = header
		if !responses.Reusable() {
			server.explainEnd(&trace, request.at)
		}
		if looksLikeCall(request.method, trace) {
			traces = append(traces, trace)
		}
	}
}

// explainEnd adds to the last trace of a connection how that ended: with missing packets, or with a close.
func (d *direction) explainEnd(trace *probe.Trace, sentAt time.Duration) {
	switch {
	case d.lacksPackets:
		trace.Header.Remarks = append(trace.Header.Remarks, missingPacketsRemark)
	case d.closedAt > 0:
		trace.End.At = max(trace.End.At, d.closedAt-sentAt)
		if trace.End.Cause == probe.Reset {
			trace.End.Detail = body.Describe(io.ErrUnexpectedEOF)
		}
	}
}
