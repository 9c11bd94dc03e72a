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
	// largestPacket is tcpdump's own. A file that claims more must not be believed with memory.
	largestPacket = 262144
)

func isPacketCapture(content string) bool {
	magics := []string{"\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}
	return len(content) >= 24 && (slices.Contains(magics, content[:4]) || isPcapng(content))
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
		reader.SetSnaplen(largestPacket)
	}
	return reader, err
}

// A direction is one side's bytes of a TCP connection, in order.
type direction struct {
	key   [2]gopacket.Flow
	epoch time.Time
	reads []probe.Read
	ended time.Duration // when its FIN or RST was seen
	holed bool          // packets are missing, and reads stops there
	reply *direction
}

func (d *direction) Reassembled(parts []tcpassembly.Reassembly) {
	for _, part := range parts {
		at := part.Seen.Sub(d.epoch)
		if n := len(d.reads); n > 0 {
			at = max(at, d.reads[n-1].At) // an early packet had to wait for the one before it
			d.holed = d.holed || part.Skip != 0
		}
		if part.End {
			d.ended = at
		}
		switch n := len(d.reads); {
		case d.holed || len(part.Bytes) == 0:
		case n > 0 && d.reads[n-1].At == at && len(d.reads[n-1].Data) < largestPacket:
			d.reads[n-1].Data += string(part.Bytes)
		default:
			d.reads = append(d.reads, probe.Read{At: at, Data: string(part.Bytes)})
		}
	}
}

func (d *direction) ReassemblyComplete() {}

// directions makes a direction for each new flow, and pairs it with its opposite.
type directions struct {
	epoch  time.Time
	all    []*direction
	latest map[[2]gopacket.Flow]*direction
}

func (ds *directions) New(network, transport gopacket.Flow) tcpassembly.Stream {
	d := &direction{key: [2]gopacket.Flow{network, transport}, epoch: ds.epoch}
	if other := ds.latest[[2]gopacket.Flow{network.Reverse(), transport.Reverse()}]; other != nil && other.reply == nil {
		d.reply, other.reply = other, d
	}
	ds.all, ds.latest[d.key] = append(ds.all, d), d
	return d
}

func assemble(content string) (flows *directions, err error) {
	defer func() {
		if recover() != nil { // the pcapng reader indexes options without checking their length
			err = errors.New("the packet capture is damaged")
		}
	}()
	packets, err := openPackets(content)
	if err != nil {
		return nil, fmt.Errorf("the packet capture is damaged: %w", err)
	}
	flows = &directions{latest: map[[2]gopacket.Flow]*direction{}}
	assembler := tcpassembly.NewAssembler(tcpassembly.NewStreamPool(flows))
	for {
		data, info, err := packets.ReadPacketData()
		if err != nil { // a capture that was cut still has what came before
			break
		}
		if !hasISOYear(info.Timestamp) {
			return nil, fmt.Errorf("the packet capture is damaged: a packet is dated in the year %d", info.Timestamp.UTC().Year())
		}
		flows.epoch = cmp.Or(flows.epoch, info.Timestamp)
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
		return nil, errors.New("the packet capture holds no streamed reply in plain HTTP/1.1; TLS and HTTP/2 cannot be read, so capture behind the gateway")
	}
	slices.SortStableFunc(traces, func(a, b probe.Trace) int { return a.Header.Started.Compare(b.Header.Started) })
	return traces, nil
}

type sentRequest struct {
	probe.Request
	method string
	at     time.Duration
}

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

func readConnection(server *direction) (traces []probe.Trace, err error) {
	first := slices.IndexFunc(server.reads, func(read probe.Read) bool { return strings.HasPrefix(read.Data, "HTTP/1.") })
	if first < 0 {
		return nil, nil
	}
	requests := readRequests(server.reply)
	responses := body.NewHTTP1(body.FromReads(server.reads[first:]))
	for {
		response, _, headErr := responses.Head()
		if headErr != nil {
			return traces, nil //nolint:nilerr // the connection has no more responses
		}
		header := probe.Header{Clock: probe.ClockKernel, Remarks: []string{"a packet capture: each read is a packet, timed where it was captured"}}
		request := sentRequest{at: response.At}
		if len(requests) > 0 && requests[0].at <= response.At {
			request, requests = requests[0], requests[1:]
		} else {
			header.Origin, header.Remarks = probe.OriginUnknown, append(header.Remarks, "the request is not in the capture, so there is no TTFT")
		}
		header.Request, header.Started = request.Request, server.epoch.Add(request.at)
		trace, err := readResponse(header, response, responses.Next, request.at)
		if err != nil {
			return nil, err
		}
		if !responses.Reusable() {
			server.explainEnd(&trace, request.at)
		}
		if looksLikeCall(request.method, trace) {
			traces = append(traces, trace)
		}
	}
}

// explainEnd says what became of a connection that ended with the body.
func (d *direction) explainEnd(trace *probe.Trace, t0 time.Duration) {
	switch {
	case d.holed:
		trace.Header.Remarks = append(trace.Header.Remarks, "packets are missing or clipped, so the stream is read up to the first hole; capture with tcpdump -s 0")
	case d.ended > 0:
		trace.End.At = max(trace.End.At, d.ended-t0)
		if trace.End.Cause == probe.Reset {
			trace.End.Detail = body.Describe(io.ErrUnexpectedEOF)
		}
	}
}
