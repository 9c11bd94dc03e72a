package replay

import (
	"cmp"
	"fmt"
	"os"
	"sync"

	"tokbeat/probe"
)

// A fileRecorder is a sink that records one stream as it arrives, and closes its file when the stream ends.
// It tells onError of a failed write only then, since the measurement goes on whatever becomes of the file.
type fileRecorder struct {
	*Recorder
	file    *os.File
	onError func(error)
}

// newFileRecorder leaves what the file holds until the stream begins.
func newFileRecorder(to Destination, onError func(error)) (*fileRecorder, error) {
	if err := to.checkOverwrite(); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(to.Path, os.O_WRONLY|os.O_CREATE, privateFile)
	if err != nil {
		return nil, err
	}
	return &fileRecorder{NewRecorder(file, to.Version), file, onError}, nil
}

func (r *fileRecorder) Begin(header probe.Header) {
	_ = r.file.Truncate(0) // this fails only for a device or a pipe
	r.Recorder.Begin(header)
}

func (r *fileRecorder) End(end probe.End) {
	r.Recorder.End(end)
	if err := cmp.Or(r.Err(), r.file.Close()); err != nil {
		r.onError(fmt.Errorf("the recording is incomplete, though the measurement went on: %w", err))
	}
}

// A FileSeries records streams as they arrive: the first to the file that was named, and later ones to numbered files
// beside it. A nil FileSeries records nothing. It is safe for concurrent use.
type FileSeries struct {
	to    Destination
	first *fileRecorder

	mu       sync.Mutex
	streams  int
	firstErr error
}

// OpenSeries opens the first file at once, so that a bad path is known before anything is sent.
// It returns nil if Path is "".
func (d Destination) OpenSeries() (series *FileSeries, err error) {
	if d.Path == "" {
		return nil, nil
	}
	series = &FileSeries{to: d}
	if series.first, err = newFileRecorder(d, series.keepError); err != nil {
		return nil, err
	}
	return series, nil
}

func (s *FileSeries) keepError(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.firstErr = cmp.Or(s.firstErr, err)
}

// Next returns the sink for one more stream, or nil if that cannot be recorded.
func (s *FileSeries) Next() probe.Sink {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams++; s.streams == 1 {
		return s.first
	}
	recorder, err := newFileRecorder(s.to.numbered(s.streams), s.keepError)
	if err != nil {
		s.firstErr = cmp.Or(s.firstErr, err)
		return nil
	}
	return recorder
}

// Close removes the first file if it is empty because no stream came, and returns the first error of any recording.
func (s *FileSeries) Close() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.streams == 0 {
		info, err := s.first.file.Stat()
		if s.first.file.Close() == nil && err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			_ = os.Remove(s.to.Path) // an empty file that stays does no harm
		}
	}
	return s.firstErr
}
