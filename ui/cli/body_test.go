package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func bodyFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "extra.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return "@" + path
}

func utf16Of(text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestABadBodyFileIsNamedWithItsPosition(t *testing.T) {
	const comma = "{\r\n  \"é\": 1,\r\n}\r\n"
	for content, want := range map[string]string{
		comma:            "line 3, column 1: invalid character '}'",
		"\uFEFF" + comma: "line 3, column 1: invalid character '}'",
		utf16Of(comma, unicode.LittleEndian, unicode.UseBOM):   "line 3, column 1: invalid character '}'",
		utf16Of("{}", unicode.LittleEndian, unicode.IgnoreBOM): "line 1, column 2: invalid character '\\x00'",
		`{"é": “a”}`:           "line 1, column 7: invalid character '“'",
		"{\"a\": \"caf\xe9\"}": "line 1, column 11: the text is not UTF-8",
		"{\n\"a\": 1":          "line 2, column 7: it ends before the JSON does",
		"{}\n{}":               "line 2, column 1: invalid character '{' after top-level value",
		"\n [1]":               "line 2, column 2: it does not start with {",
	} {
		tokbeat("ask", "Hi", "--url", "127.0.0.1:1", "--body", bodyFile(t, content)).
			expect(t, exitUsage, "extra.json, "+want)
	}
	tokbeat("ask", "Hi", "--url", "127.0.0.1:1", "--body", "{a:1}").expect(t, exitUsage, "line 1, column 2")
}

func TestABodyFileAsEditorsSaveIt(t *testing.T) {
	const text = "{\r\n  \"stop\": [\r\n    \"é\"\r\n  ]\r\n}\r\n"
	url := fakeServer(t).URL
	for _, content := range []string{
		text, "\uFEFF" + text,
		utf16Of(text, unicode.LittleEndian, unicode.UseBOM), utf16Of(text, unicode.BigEndian, unicode.UseBOM),
	} {
		path := filepath.Join(t.TempDir(), "r.jsonl")
		tokbeat("ask", "Hi", "--url", url, "--body", bodyFile(t, content), "--record", path).expect(t, 0)
		if !strings.Contains(readFile(t, path), `"stop":["é"]`) {
			t.Errorf("%q gave:\n%s", content, readFile(t, path))
		}
	}
}
