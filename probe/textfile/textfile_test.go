package textfile

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReadDecodesOnlyWhatHasAByteOrderMark(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"UTF-8", "é\r\n", "é\r\n"},
		{"UTF-8 with a mark", "\xef\xbb\xbfé", "é"},
		{"UTF-16, little-endian", "\xff\xfe\xe9\x00\n\x00", "é\n"},
		{"UTF-16, big-endian", "\xfe\xff\x00\xe9\x00\n", "é\n"},
		{"binary", "\xd4\xc3\xb2\xa1\x00\r\n\xff\xfe", "\xd4\xc3\xb2\xa1\x00\r\n\xff\xfe"},
		{"shorter than a mark", "a", "a"},
		{"empty", "", ""},
	} {
		got, err := Read(iotest.OneByteReader(strings.NewReader(c.file)), 100)
		if got != c.want || err != nil {
			t.Errorf("%s: %q, %v", c.name, got, err)
		}
	}
}

func TestReadFails(t *testing.T) {
	const limit = 1 << 20
	full := strings.Repeat("x", limit)
	if got, err := Read(strings.NewReader(full), limit); got != full {
		t.Errorf("at the limit: %d bytes, %v", len(got), err)
	}
	if _, err := Read(strings.NewReader(full+"x"), limit); !strings.Contains(fmt.Sprint(err), "limit of 1 MiB") {
		t.Errorf("past the limit: %v", err)
	}
	broken := io.MultiReader(strings.NewReader("text"), iotest.ErrReader(io.ErrClosedPipe))
	if _, err := Read(broken, limit); err == nil {
		t.Error("a read error was lost")
	}
}

func TestLines(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
		for _, lastEnd := range []string{end, ""} {
			var got, scanned string
			text := "a" + end + end + " b " + lastEnd
			for number, line := range Lines(text) {
				got += fmt.Sprintf("%d[%s]", number, line)
			}
			for lines := NewScanner(iotest.OneByteReader(strings.NewReader(text))); lines.Scan(); {
				scanned += "[" + lines.Text() + "]"
			}
			if got != "1[a]2[]3[ b ]" || scanned != "[a][][ b ]" {
				t.Errorf("lines that end in %q, the last in %q: %q and %q", end, lastEnd, got, scanned)
			}
		}
	}
}
