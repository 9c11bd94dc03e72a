package textcheck

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// doubledWords is the number of different chunks in a row that must each come twice to show duplication.
	// Prose doubles a word now and then, but never so many.
	doubledWords = 5
	// doubledFirstWords takes the place of doubledWords if every chunk so far has come twice, since prose hardly ever
	// starts in that way.
	doubledFirstWords = 3
	// longRepeatBytes is the length from which repeated text is no coincidence, however few chunks it has.
	longRepeatBytes = 80
	// cumulativeChunks is the number of chunks in a row that must each start with the one before to show a stream that
	// sends all the text so far each time. One can do so by chance.
	cumulativeChunks = 2
	// minRepeatBytes is the least repeated text that counts, because a few short words can repeat by chance.
	minRepeatBytes = 16
	// resentChunks is the number of chunks that the text so far must have for one chunk that repeats it all to count.
	// After fewer, a reply may only be saying its opening again.
	resentChunks = 3
)

func duplicated(_ Reply, c Channel) *Fault {
	if fault := findDoubled(c); fault != nil {
		return fault
	}
	return findResent(c)
}

// findDoubled finds a series of chunks in which none comes only once.
func findDoubled(c Channel) *Fault {
	var words []string // the different chunks of the series
	var previous string
	firstEvent, copies, size, needed := 0, 0, 0, doubledFirstWords
	for event, chunk := range c.Chunks {
		if chunk != previous {
			if copies == 1 {
				words, size, needed = words[:0], 0, doubledWords
			}
			previous, copies = chunk, 1
			continue
		}
		if copies++; copies > 2 || !hasLetter(chunk) || slices.Contains(words, chunk) {
			continue
		}
		if len(words) == 0 {
			firstEvent = event
		}
		words, size = append(words, chunk), size+len(chunk)
		if len(words) >= needed || len(words) > 1 && size >= longRepeatBytes {
			detail := fmt.Sprintf("Chunks of %s come twice, starting with %s.", c.Name, quote(words[0]))
			return &Fault{Duplicated, firstEvent, detail}
		}
	}
	return nil
}

// findResent finds chunks that hold earlier text again, where only the new text was due.
func findResent(c Channel) *Fault {
	var previous string
	firstEvent, cumulative, repeatedBytes := 0, 0, 0
	count, offset := 0, 0
	for event, chunk := range c.Chunks {
		hasEnoughText := count >= resentChunks && offset >= minRepeatBytes || offset >= longRepeatBytes
		if hasEnoughText && startsWithText(chunk, c.Text[:offset]) {
			detail := fmt.Sprintf("One chunk holds all of %s so far again: %s.", c.Name, quote(chunk))
			return &Fault{Duplicated, event, detail}
		}
		switch {
		case chunk == previous: // A cumulative stream sends the same text again for a token that has no text.
		case strings.HasPrefix(chunk, previous) && hasLetter(previous):
			if cumulative == 0 {
				firstEvent = event
			}
			cumulative, repeatedBytes = cumulative+1, repeatedBytes+len(previous)
		default:
			cumulative, repeatedBytes = 0, 0
		}
		if cumulative >= cumulativeChunks && repeatedBytes >= minRepeatBytes {
			detail := fmt.Sprintf("Each chunk of %s holds all the text so far, as in %s.", c.Name, quote(chunk))
			return &Fault{Duplicated, firstEvent, detail}
		}
		previous, count, offset = chunk, count+1, offset+len(chunk)
	}
	return nil
}

// startsWithText ignores white space at the ends, which a server often trims from what it sends again.
func startsWithText(chunk, text string) bool {
	if 2*len(chunk) < len(text) { // Trimming the whole text for every chunk would take quadratic time.
		return false
	}
	text = strings.TrimSpace(text)
	return strings.HasPrefix(strings.TrimSpace(chunk), text) && hasLetter(text)
}
