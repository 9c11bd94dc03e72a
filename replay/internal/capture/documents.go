package capture

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"tokbeat/probe"
	"tokbeat/replay/internal/document"
)

// readingDocument is for a file that is one JSON or YAML document, or a series of one tool's records.
func readingDocument(read document.Reader) readFunc {
	return func(file io.Reader, options Options) ([]probe.Trace, error) {
		readLog := func(lines string) ([]probe.Trace, error) {
			start := lines[:min(len(lines), StartBytes)]
			return readText(start, strings.NewReader(lines), Options{TextField: options.TextField})
		}
		traces, err := read(file, document.Options{TextField: options.TextField, ReadLog: readLog})
		if errors.Is(err, document.ErrNoExchange) {
			err = fmt.Errorf("%w: %w", ErrNoStream, err)
		}
		return traces, err
	}
}
