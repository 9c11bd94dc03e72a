package document

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// lenient lets through what other programs' JSON has, and what changes nothing here.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A decoder reads JSON a value at a time, so that a file is never held whole.
type decoder struct{ *jsontext.Decoder }

func newDecoder(file io.Reader) decoder { return decoder{jsontext.NewDecoder(file, lenient...)} }

// eachField calls read at the value of each field of the next object. Any other value is skipped.
func (d decoder) eachField(read func(name string) error) error {
	return d.within('{', '}', func() error {
		name, err := d.ReadToken()
		if err != nil {
			return err
		}
		return read(name.String())
	})
}

// eachElement calls read at each element of the next array. Any other value is skipped.
func (d decoder) eachElement(read func() error) error { return d.within('[', ']', read) }

func (d decoder) within(opening, closing jsontext.Kind, read func() error) error {
	if d.PeekKind() != opening {
		return d.SkipValue()
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != closing {
		err = read()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// eachAt calls read at each value that a path leads to. A step is a field's name, or "[]" for every element.
func (d decoder) eachAt(path []string, read func() error) error {
	switch {
	case len(path) == 0:
		return read()
	case path[0] == "[]":
		return d.eachElement(func() error { return d.eachAt(path[1:], read) })
	}
	return d.eachField(func(name string) error {
		if name != path[0] {
			return d.SkipValue()
		}
		return d.eachAt(path[1:], read)
	})
}

// eachRecord calls read at each of the values that follow one another in a file, or that are in its one array.
func (d decoder) eachRecord(read func() error) error {
	if d.PeekKind() == '[' {
		return d.eachElement(read)
	}
	for d.PeekKind() != 0 {
		if err := read(); err != nil {
			return err
		}
	}
	if _, err := d.ReadToken(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// readNumber refuses any other value, which would otherwise pass for 0.
func (d decoder) readNumber() (float64, error) {
	value, err := d.ReadValue()
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil {
		return 0, fmt.Errorf("the value at %.60q is not a number", d.StackPointer())
	}
	return number, nil
}

// keyPaths lists the paths of the first levels of a file's first value, such as "log", "log.entries" and, for an array,
// "log.entries[]". The text may be cut anywhere. No string's content is looked at, so no text can pass for a format.
func keyPaths(start string) map[string]bool {
	const maxDepth, maxPathBytes = 5, 80
	paths, d := map[string]bool{}, newDecoder(withoutNonFinite(strings.NewReader(start)))
	var walk func(path string, depth int) error
	walk = func(path string, depth int) error {
		paths[path] = true
		switch kind := d.PeekKind(); {
		case depth == maxDepth || len(path) > maxPathBytes:
			return d.SkipValue()
		case kind == '[':
			path += "[]"
			paths[path] = true
			return d.eachElement(func() error { return walk(path, depth+1) })
		}
		return d.eachField(func(name string) error { return walk(strings.TrimPrefix(path+"."+name, "."), depth+1) })
	}
	_ = walk("", 0) // The paths before a cut or a fault still count.
	return paths
}

const cutShort = "the file is cut short"

// describeDamage words a fault in a file's JSON without quoting the file, which may hold keys.
// It returns "" for any other error, such as one from the disk.
func describeDamage(err error) string {
	fault, isFault := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !isFault:
		return ""
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutShort
	}
	return fmt.Sprintf("the file's JSON is damaged at byte %d", fault.ByteOffset)
}

func isJSON(text string) bool { return jsontext.Value(text).IsValid(lenient...) }
