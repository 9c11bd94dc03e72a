package tokens

import (
	"sort"
	"sync"
)

// markSpacing is the number of bytes between marks, and so about the most that is counted again for one prefix.
const markSpacing = 256

// Prefixes counts the prefixes of one growing text, without starting over for each.
// The zero value is ready, and safe for concurrent use.
type Prefixes struct {
	mu    sync.Mutex
	marks []mark
}

// A mark is a piece boundary and the tokens before it.
type mark struct{ offset, tokens int }

// Count equals t.Count(prefix). Every call must pass the same tokenizer and a prefix of the same text.
func (p *Prefixes) Count(t *Tokenizer, prefix string) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	var at mark
	before := sort.Search(len(p.marks), func(i int) bool { return p.marks[i].offset >= len(prefix) })
	if before > 0 {
		at = p.marks[before-1]
	}
	extending, marked := before == len(p.marks), at.offset
	for at.offset < len(prefix) {
		if extending && at.offset-marked >= markSpacing {
			p.marks, marked = append(p.marks, at), at.offset
		}
		end := at.offset + pieceLength(prefix[at.offset:])
		at = mark{end, at.tokens + t.countPiece(prefix[at.offset:end])}
	}
	return at.tokens
}
