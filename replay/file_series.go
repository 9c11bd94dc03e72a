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

// openRecording opens the very file that is named, and leaves what it holds until the stream begins.
func (d Destination) openRecording() (*os.File, error) {
	file, err := d.claim(os.O_WRONLY | os.O_CREATE)
	if err != nil {
		return nil, err
	} else if err := d.checkOverwrite(); err != nil {
		_ = file.Close() // Nothing has been written.
		return nil, err
	}
	return file, nil
}

// recorder returns a sink that writes to the file that open gives, and its path. If there is none, the sink is nil.
func (d Destination) recorder(open func() (*os.File, error), onError func(error)) (probe.Sink, string) {
	file, err := open()
	if err != nil {
		onError(fmt.Errorf("a stream is not recorded, though it is measured: %w", err))
		return nil, ""
	}
	return &fileRecorder{NewRecorder(file, d.Version), file, onError}, file.Name()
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

// A FileSeries records streams as they arrive: the first to the file that was named, and later ones to new, numbered
// files beside it. A nil FileSeries records nothing. It is safe for concurrent use.
type FileSeries struct {
	to      Destination
	first   *os.File
	onError func(error)

	mu    sync.Mutex
	paths []string
}

// OpenSeries opens the first file at once, so that a bad path is known before anything is sent.
// It returns nil if Path is "". onError is told of each recording that fails.
func (d Destination) OpenSeries(onError func(error)) (*FileSeries, error) {
	if d.Path == "" {
		return nil, nil
	}
	first, err := d.openRecording()
	if err != nil {
		return nil, err
	}
	return &FileSeries{to: d, first: first, onError: onError}, nil
}

// Next returns the sink for one more stream, or nil if that cannot be recorded.
func (s *FileSeries) Next() probe.Sink {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	open := s.to.createNew
	if s.paths == nil {
		open = func() (*os.File, error) { return s.first, nil }
	}
	sink, path := s.to.recorder(open, s.onError)
	if sink != nil {
		s.paths = append(s.paths, path)
	}
	return sink
}

// Close removes the first file if it is empty because no stream came, and returns the paths of the recordings.
func (s *FileSeries) Close() []string {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paths == nil {
		info, err := s.first.Stat()
		if s.first.Close() == nil && err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			_ = os.Remove(s.to.Path) // an empty file that stays does no harm
		}
	}
	return s.paths
}
