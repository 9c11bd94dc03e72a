package cli

import (
	"cmp"
	"os"
	"sync"
)

// maxSpooledInMemory is the most bytes that a spool holds before it moves them to a temporary file.
const maxSpooledInMemory = 4 << 20

// A spool keeps each stream's part of an output from when the stream is read until its turn to be written.
// The zero value is ready to use, and put is safe for concurrent use.
type spool struct {
	mu     sync.Mutex
	places map[int]spoolPlace // by the entry's ID
	err    error              // the first from making a part

	file     *os.File
	fileSize int64
	tail     []byte // what follows the file's content
	// lacksDisk says that the file could not be made or could not grow, so the rest stays in memory.
	lacksDisk bool
}

type spoolPlace struct{ start, end int64 }

func (s *spool) put(id int, makePart func() ([]byte, error)) {
	part, err := makePart()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err = cmp.Or(s.err, err); s.places == nil {
		s.places = map[int]spoolPlace{}
	}
	start := s.fileSize + int64(len(s.tail))
	s.places[id], s.tail = spoolPlace{start, start + int64(len(part))}, append(s.tail, part...)
	if len(s.tail) > maxSpooledInMemory && !s.lacksDisk {
		s.lacksDisk = s.moveToFile() != nil
	}
}

func (s *spool) moveToFile() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "tokbeat-*"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Where an open file can be removed, not even a kill then leaves it behind.
	}
	if _, err = s.file.Write(s.tail); err == nil {
		s.fileSize, s.tail = s.fileSize+int64(len(s.tail)), s.tail[:0]
	}
	return err
}

// get returns nothing for an ID that was not put.
func (s *spool) get(id int) ([]byte, error) {
	place, found := s.places[id]
	switch {
	case s.err != nil || !found:
		return nil, s.err
	case place.start >= s.fileSize:
		return s.tail[place.start-s.fileSize : place.end-s.fileSize], nil
	}
	part := make([]byte, place.end-place.start)
	_, err := s.file.ReadAt(part, place.start)
	return part, err
}

func (s *spool) close() {
	if s.file != nil {
		_, _ = s.file.Close(), os.Remove(s.file.Name()) // Nothing in it is still needed.
	}
}
