package export

import (
	"regexp"
	"strings"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

// markdown is a part of one line, ready to be written. A string that is no constant becomes markdown only through code
// or prose, so the compiler finds any that has been forgotten.
//
// A code span is the one place in which GitHub leaves @names, #123 and :emoji: alone: a backslash does not stop those.
// So whatever might be markup is put in a code span, and nothing is escaped.
type markdown string

// The most bytes that code and prose take of a text, beside the "…" that shows a cut.
const maxCodeBytes, maxProseBytes = 128, 280

// literal makes a text fit to stand between backticks. It replaces a backtick, since the longer fence that CommonMark
// would take around one means nothing in chat.
func literal(text string, maxBytes int) string {
	text = strings.ReplaceAll(theme.Safe(format.Shorten(text, maxBytes)), "`", "'")
	return format.Shorten(strings.TrimSpace(text), maxBytes+len("…"))
}

// code is for a name or an id. It is "" for a blank text.
func code(text string) markdown {
	if text = literal(text, maxCodeBytes); text == "" {
		return ""
	}
	return markdown("`" + text + "`")
}

// plainWord matches the words in which no renderer sees markup or a link: letters, a short term like "p95", a number or
// a time, or a sign, each with the punctuation of a sentence around it.
var plainWord = regexp.MustCompile(`^[("…]*(` +
	`[\pL\pM]+(['’/-][\pL\pM]+)*|[A-Za-z0-9]{1,4}|[~>+−]?\d+(:\d\d)*(\.\d+)?[%k]?|[·→−–=/×≈✗✓!]` +
	`)[)"…,.;:?]*$`)

// prose is for sentences, any part of which may quote a server. Every word that is not plain goes in a code span.
// A long text is cut after a sentence if that keeps half of the room, and otherwise after a word.
func prose(text string) markdown {
	var line markdown
	lastSentenceEnd := 0
	for word := range strings.FieldsSeq(text) {
		written := markdown(word)
		if !plainWord.MatchString(word) || len(word) > maxCodeBytes {
			written = codeBeforePunctuation(word)
		}
		if len(line)+len(written) >= maxProseBytes {
			if lastSentenceEnd > maxProseBytes/2 {
				line = line[:lastSentenceEnd]
			}
			return line + " …"
		}
		if strings.HasSuffix(string(line), "`") && strings.HasPrefix(string(written), "`") { // They make one span.
			line, written = line[:len(line)-1], written[1:]
		}
		if line = join(" ", line, written); strings.HasSuffix(word, ".") {
			lastSentenceEnd = len(line)
		}
	}
	return line
}

// codeBeforePunctuation leaves outside the span what closes the sentence's clause, and not the word's own bracket.
func codeBeforePunctuation(word string) markdown {
	closers := ",.;:"
	if !strings.Contains(word, "(") {
		closers += ")"
	}
	const mostClosers = 2
	name := strings.TrimRight(word, closers)
	if name == "" || len(word)-len(name) > mostClosers {
		return code(word)
	}
	return code(name) + markdown(word[len(name):])
}

func bold(text markdown) markdown { return "**" + text + "**" }

// join leaves out the parts that are empty.
func join(separator markdown, parts ...markdown) (joined markdown) {
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += separator
		}
		joined += part
	}
	return joined
}

// labelled puts a label before a text, or is "" if the text is.
func labelled(label, text markdown) markdown {
	if text == "" {
		return ""
	}
	return label + ": " + text
}
