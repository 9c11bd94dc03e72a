package probe

import (
	"errors"
	"fmt"
)

// The limits on one stream. Those on an event's size and depth are in package wire.
const (
	maxBodyBytes      = 128 << 20
	maxErrorBodyBytes = 1 << 20
	maxEvents         = 500_000
	maxReads          = 2_000_000

	// Each token becomes a sample of ITL. Text bounds their number, so chunks without text need a limit of their own.
	maxTextlessTokens = 10_000_000
)

var (
	errBodySize      = fmt.Errorf("the stream is larger than the limit of %d MiB", maxBodyBytes>>20)
	errDecodedSize   = fmt.Errorf("the decompressed body is larger than the limit of %d MiB", maxBodyBytes>>20)
	errErrorBodySize = fmt.Errorf("the error body is larger than the limit of %d MiB", maxErrorBodyBytes>>20)
	errEventCount    = errors.New("the stream has more events than the limit of 500,000")
	errTokenCount    = errors.New("the stream has more tokens than the limit of 10,000,000")
	errReadCount     = errors.New("the stream has more reads than the limit of 2,000,000")
)
