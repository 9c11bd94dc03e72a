package body

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"tokbeat/probe"
)

// timed gives the pieces the times 1, 2, 3…
func timed(pieces ...string) Source {
	var reads []probe.Read
	for i, piece := range pieces {
		reads = append(reads, probe.Read{At: time.Duration(i + 1), Data: piece})
	}
	return FromReads(reads)
}

func collect(encoding string, source Source) (reads []probe.Read, joined string, err error) {
	err = Decode(encoding, source, func(read probe.Read) error {
		reads, joined = append(reads, read), joined+read.Data
		return nil
	})
	return reads, joined, err
}

const chunkedHead = "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

func TestEachByteKeepsTheTimeOfItsRead(t *testing.T) {
	reader := NewHTTP1(timed(chunkedHead, "1\r\na\r\n1\r\nb\r\n4\r\ncd", "ef\r\n", "0\r\n\r\n"))
	response, _, err := reader.Head()
	reads, _, bodyErr := collect("", reader.Next)
	want := []probe.Read{{At: 2, Data: "abcd"}, {At: 3, Data: "ef"}}
	if err != nil || response.At != 1 || response.Status != 200 {
		t.Errorf("the head: %+v, %v", response, err)
	}
	if bodyErr != nil || !slices.Equal(reads, want) || !reader.Reusable() {
		t.Errorf("the body: %+v, %v", reads, bodyErr)
	}
}

const trailer = "0\r\nTrailer: x\r\n\r\n"

var responses = map[string]struct {
	wire, body string
	err        error
}{
	"chunks":          {chunkedHead + "3;ext=1\r\nabc\r\nA\r\n0123456789\r\n" + trailer, "abc0123456789", nil},
	"a length":        {"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabcHTTP/1.1", "abc", nil},
	"until the close": {"HTTP/1.0 200 OK\n\nabc", "abc", nil},
	"no content":      {"HTTP/1.1 204 No Content\r\n\r\nHTTP", "", nil},
	"a cut chunk":     {chunkedHead + "5\r\nabc", "abc", io.ErrUnexpectedEOF},
	"a cut length":    {"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nabc", "abc", io.ErrUnexpectedEOF},
	"a bad size":      {chunkedHead + "3\r\nabc\r\nzz\r\n", "abc", errChunk},
	"a huge size":     {chunkedHead + "ffffffffffffffffff\r\nabc", "", errChunk},
	"not HTTP":        {"SSH-2.0-OpenSSH\r\n", "", errNotHTTP},
}

func readResponse(pieces ...string) (string, error) {
	reader := NewHTTP1(timed(pieces...))
	if _, _, err := reader.Head(); err != nil {
		return "", err
	}
	_, joined, err := collect("", reader.Next)
	return joined, err
}

func TestHTTP1WhereverTheReadsAreCut(t *testing.T) {
	for name, c := range responses {
		for cut := range len(c.wire) {
			if got, err := readResponse(c.wire[:cut], c.wire[cut:]); got != c.body || !errors.Is(err, c.err) {
				t.Fatalf("%s, cut at %d: %q, %v", name, cut, got, err)
			}
		}
	}
}

func TestHeadersThatNeverEndAreRefused(t *testing.T) {
	for _, piece := range []string{"x: " + strings.Repeat("y", 1000) + "\r\n", strings.Repeat("y", 1000)} {
		pieces := append([]string{"HTTP/1.1 200 OK\r\n"}, slices.Repeat([]string{piece}, 1100)...)
		if _, err := readResponse(pieces...); !errors.Is(err, errHeadSize) {
			t.Errorf("%.5q…: %v", piece, err)
		}
	}
}

func FuzzHTTP1(f *testing.F) {
	for _, c := range responses {
		f.Add(c.wire, uint(70))
	}
	f.Fuzz(func(t *testing.T, wire string, cut uint) {
		cut %= uint(len(wire) + 1)
		whole, _ := readResponse(wire)
		if parts, _ := readResponse(wire[:cut], wire[cut:]); parts != whole {
			t.Fatalf("cut at %d: %q, whole: %q", cut, parts, whole)
		}
	})
}

type compressor interface {
	io.WriteCloser
	Flush() error
}

func TestDecodedBytesKeepTheTimeOfTheirRead(t *testing.T) {
	for name, open := range map[string]func(io.Writer) compressor{
		"gzip":    func(w io.Writer) compressor { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) compressor { return zlib.NewWriter(w) },
		"DEFLATE": func(w io.Writer) compressor { raw, _ := flate.NewWriter(w, 1); return raw },
		"br":      func(w io.Writer) compressor { return brotli.NewWriter(w) },
		"zstd":    func(w io.Writer) compressor { z, _ := zstd.NewWriter(w); return z },
	} {
		var wire bytes.Buffer
		var pieces []string
		writer := open(&wire)
		for _, text := range []string{"first", "second"} {
			_, _ = io.WriteString(writer, text)
			_ = writer.Flush()
			pieces = append(pieces, string(wire.Next(wire.Len())))
		}
		_ = writer.Close()
		reads, _, err := collect(name, timed(append(pieces, wire.String())...))
		want := []probe.Read{
			{At: 1, Data: "first", WireBytes: len(pieces[0])},
			{At: 2, Data: "second", WireBytes: len(pieces[1])},
		}
		if err != nil || len(reads) < 2 || !slices.Equal(reads[:2], want) {
			t.Errorf("%s: %+v, %v", name, reads, err)
		}
	}
}

func TestASinkCanStopABodyThatInflatesHugely(t *testing.T) {
	var wire bytes.Buffer
	writer := gzip.NewWriter(&wire)
	_, _ = writer.Write(make([]byte, 8*maxDecodedReadBytes))
	_ = writer.Close()
	stop, seen := errors.New("enough"), 0
	err := Decode("gzip", timed(wire.String()), func(read probe.Read) error {
		seen += len(read.Data)
		return stop
	})
	if !errors.Is(err, stop) || seen > 2*maxDecodedReadBytes {
		t.Errorf("%v after %d bytes", err, seen)
	}
}

func TestAFalseEncodingIsNamed(t *testing.T) {
	_, _, err := collect("gzip", timed("this is no gzip stream"))
	if err == nil || !strings.Contains(err.Error(), "gzip body cannot be decoded") {
		t.Errorf("a false encoding: %v", err)
	}
}
