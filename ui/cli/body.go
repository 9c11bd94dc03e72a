package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"
)

// readBody returns the JSON object that --body holds, or that it names as @FILE.
func readBody(flag string) (string, error) {
	if flag == "" {
		return "", nil
	}
	path, isFile := strings.CutPrefix(flag, "@")
	if !isFile {
		if err := checkObject(flag); err != nil {
			return "", fmt.Errorf(`--body must be a JSON object, such as '{"temperature":0}', or @FILE: %w`, err)
		}
		return flag, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("--body: %w", err)
	}
	defer file.Close()
	text, err := readText(file, path)
	if err != nil {
		return "", fmt.Errorf("--body: %w", err)
	}
	if err := checkObject(text); err != nil {
		return "", fmt.Errorf("--body must be a JSON object: %s, %w", path, err)
	}
	return text, nil
}

// checkObject says where a text stops being a JSON object. It quotes one character at most, as a body may hold a key.
func checkObject(text string) error {
	errorAt := func(offset int, why string) error {
		before := text[:offset]
		column := utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1
		return fmt.Errorf("line %d, column %d: %s", strings.Count(before, "\n")+1, column, why)
	}
	for offset, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			return errorAt(offset, "the text is not UTF-8; save it as UTF-8")
		}
	}
	// Package json gives a text that ends too early the offset of its last byte, as if that byte were wrong.
	// With an invalid byte appended there is always an error, and one past the text means that none is in it.
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text+"\x00"), new(json.RawMessage)))
	offset, start := int(syntax.Offset)-1, len(text)-len(strings.TrimLeft(text, " \t\r\n"))
	switch char, _ := utf8.DecodeRuneInString(text[offset:]); {
	case offset < len(text) && char >= utf8.RuneSelf: // package json would name only its first byte
		return errorAt(offset, fmt.Sprintf("invalid character %q", char))
	case offset < len(text):
		return errorAt(offset, syntax.Error())
	case !json.Valid([]byte(text)):
		return errorAt(offset, "it ends before the JSON does")
	case text[start] != '{':
		return errorAt(start, "it does not start with {")
	}
	return nil
}
