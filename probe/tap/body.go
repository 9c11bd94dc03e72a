package tap

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
)

// keptRequestBytes holds any prompt but one with large images, which is then not recorded.
const keptRequestBytes = 4 << 20

var (
	errNotKept    = errors.New("over 4 MiB of its body had gone, which is more than tap keeps")
	errSuperseded = errors.New("the request has been sent again")
)

// A requestBody keeps the start of the app's body as it passes, to record it and to send it again.
type requestBody struct {
	from    io.Reader
	reading sync.Mutex // held while waiting for the app, which an abandoned try may still be doing
	ended   atomic.Bool

	mu     sync.Mutex
	kept   []byte      // every read that began under the limit, whole
	latest *bodyReader // the only reader that may still read
}

// open returns a reader from the start of the body, and cuts off any earlier one.
func (b *requestBody) open() (io.ReadCloser, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.kept) >= keptRequestBytes {
		return nil, errNotKept
	}
	b.latest = &bodyReader{body: b}
	return io.NopCloser(b.latest), nil
}

func (b *requestBody) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.kept[:min(len(b.kept), keptRequestBytes)])
}

// A bodyReader reads the body for one try at sending it: first what was kept, and then the app's own bytes.
type bodyReader struct {
	body   *requestBody
	offset int // in what was kept
}

func (r *bodyReader) Read(p []byte) (int, error) {
	b := r.body
	if n, err := r.readKept(p); n > 0 || err != nil {
		return n, err
	}
	b.reading.Lock()
	defer b.reading.Unlock()
	if n, err := r.readKept(p); n > 0 || err != nil { // An abandoned try may have read more meanwhile.
		return n, err
	}
	n, err := b.from.Read(p)
	b.ended.Store(errors.Is(err, io.EOF))
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.kept) < keptRequestBytes {
		b.kept = append(b.kept, p[:n]...)
		r.offset += n
	}
	return n, err
}

func (r *bodyReader) readKept(p []byte) (int, error) {
	b := r.body
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.latest != r {
		return 0, errSuperseded
	}
	n := copy(p, b.kept[r.offset:])
	r.offset += n
	return n, nil
}
