// Package printed turns what Python's print and Node's console.log make of an object into JSON. It evaluates nothing.
//
//	{'a': True}, { a: true }, Name(a=True), Name { a: true }  an object, without its fields that are None or null
//	[1, 2], (1, 2), Name(1, 2)                                a list
//	Name(1), <Name.ONE: 1>                                    the value inside
//	datetime.datetime(2026, 1, 5, 9, 15)                      a date in ISO form
//	any other name, or <text in angle brackets>               a string
package printed

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// maxDepth is the limit that any event's JSON has.
const maxDepth = 200

// moreItems matches what stands for the rest of a long list.
var moreItems = regexp.MustCompile(`^\.\.\.(?: \d+ more items?)?`)

// A Value is the result of parsing.
type Value struct {
	JSON       string // If the text broke off, it is as much as was read, and so is not valid.
	Rest       string // what follows the value on its last line
	IsWhole    bool
	IsAbridged bool // Node has put [Object] or the like in place of a part, which the JSON lacks.
}

// Parse reads the value that a line starts with. While it is open, it goes on in the lines that nextLine gives.
// nextLine may be nil.
func Parse(line string, nextLine func() (string, bool)) Value {
	p := parser{rest: line, nextLine: nextLine, json: make([]byte, 0, min(2*len(line), 1<<10))}
	return p.result(p.value())
}

// IsOpen reports whether a line ends as the first of an indented value does: after an opening bracket or a comma.
func IsOpen(line string) bool {
	line = strings.TrimRight(line, " \t")
	return line != "" && strings.ContainsAny(line[len(line)-1:], "{[(,")
}

// ParseFields is Parse for a line such as "text='a' done=False", which is what str makes of a Pydantic model.
func ParseFields(line string, nextLine func() (string, bool)) Value {
	p := parser{rest: line, nextLine: nextLine, json: append(make([]byte, 0, len(line)), '{')}
	for startsField(p.rest) {
		if !p.field('=') {
			return p.result(false)
		}
		p.skipSpace()
	}
	p.close('}')
	return p.result(true)
}

// startsField reports whether a text starts with a name and an equals sign.
func startsField(text string) bool {
	name := leadingWord(text)
	return name != "" && strings.HasPrefix(text[len(name):], "=")
}

// StartsCall reports whether a text starts as the repr of a Python object with fields does.
func StartsCall(text string) bool {
	name := leadingWord(text)
	fields, isCall := strings.CutPrefix(text[len(name):], "(")
	return name != "" && isCall && (fields == "" || startsField(fields))
}

// StartsObject reports whether a text starts as an object in braces does, and not as a "{name}" in prose.
func StartsObject(text string) bool {
	inside, isInBraces := strings.CutPrefix(text, "{")
	if inside = strings.TrimLeft(inside, " \t"); !isInBraces || inside == "" {
		return isInBraces
	}
	name := leadingWord(inside)
	return strings.ContainsAny(inside[:1], `"'}`) || name != "" && strings.HasPrefix(inside[len(name):], ":")
}

// A parser's methods each take one thing from rest and append its JSON. They report whether it was well formed.
type parser struct {
	rest       string
	nextLine   func() (string, bool)
	json       []byte // Each field and element is followed by a comma, and close removes the last.
	depth      int
	isAbridged bool
}

func (p *parser) result(isWhole bool) Value {
	return Value{JSON: string(p.json), Rest: p.rest, IsWhole: isWhole, IsAbridged: p.isAbridged}
}

func (p *parser) skipSpace() {
	for {
		for p.rest != "" && (p.rest[0] == ' ' || p.rest[0] == '\t') {
			p.rest = p.rest[1:]
		}
		if p.rest != "" || p.depth == 0 || !p.readLine() {
			return
		}
	}
}

func (p *parser) readLine() (ok bool) {
	if p.nextLine != nil {
		p.rest, ok = p.nextLine()
	}
	return ok
}

// peek returns the next byte that is not blank, or 0 at the end.
func (p *parser) peek() byte {
	if p.rest != "" && p.rest[0] > ' ' {
		return p.rest[0]
	}
	if p.skipSpace(); p.rest == "" {
		return 0
	}
	return p.rest[0]
}

func (p *parser) take(c byte) bool {
	isNext := p.peek() == c
	if isNext {
		p.rest = p.rest[1:]
	}
	return isNext
}

func (p *parser) value() bool {
	switch c := p.peek(); {
	case c == '[' && p.takeNodeLabel() && p.peek() != '{':
		p.json, p.isAbridged = append(p.json, "null"...), true
		return true
	case p.open('{'):
		return p.object('}', ':')
	case p.open('['):
		return p.list(']')
	case p.open('('):
		return p.arguments("")
	case c == '<':
		return p.inAngleBrackets()
	case startsString(p.rest):
		return p.text()
	}
	return p.word()
}

// open takes an opening bracket if it is next.
func (p *parser) open(bracket byte) bool {
	isNext := p.take(bracket)
	if isNext {
		p.depth++
	}
	return isNext
}

// takeNodeLabel takes one of Node's labels, such as [Object], [Function: f] and [Object: null prototype].
func (p *parser) takeNodeLabel() bool {
	name := leadingWord(p.rest[1:])
	after := p.rest[1+len(name):]
	isLabel := name != "" && 'A' <= name[0] && name[0] <= 'Z' && constants[name] == "" &&
		after != "" && strings.ContainsAny(after[:1], "]: ") && !strings.HasPrefix(after, " {")
	if _, rest, isClosed := strings.Cut(after, "]"); isLabel && isClosed {
		p.rest = rest
		return true
	}
	return false
}

// items reads up to the closer of the bracket that was last opened.
func (p *parser) items(closer byte, item func() bool) bool {
	if p.depth > maxDepth {
		return false
	}
	for p.peek() != closer {
		if strings.HasPrefix(p.rest, "...") {
			p.rest, p.isAbridged = p.rest[len(moreItems.FindString(p.rest)):], true
		} else if !item() {
			return false
		}
		if !p.take(',') && p.peek() != closer {
			return false
		}
	}
	p.rest, p.depth = p.rest[1:], p.depth-1
	return true
}

func (p *parser) close(closer byte) {
	if last := len(p.json) - 1; p.json[last] == ',' {
		p.json = p.json[:last]
	}
	p.json = append(p.json, closer)
}

func (p *parser) object(closer, separator byte) bool {
	p.json = append(p.json, '{')
	isWhole := p.items(closer, func() bool { return p.field(separator) })
	if isWhole {
		p.close('}')
	}
	return isWhole
}

// field leaves out a field that is null, because an SDK prints every field that the server might have sent.
func (p *parser) field(separator byte) bool {
	start, name := len(p.json), leadingWord(p.rest)
	switch {
	case startsString(p.rest):
		if !p.text() {
			return false
		}
	case name == "":
		return false
	default:
		p.json, p.rest = gjson.AppendJSONString(p.json, name), p.rest[len(name):]
	}
	p.json = append(p.json, ':')
	valueStart := len(p.json)
	if !p.take(separator) || !p.value() {
		return false
	}
	if string(p.json[valueStart:]) == "null" {
		p.json = p.json[:start]
	} else {
		p.json = append(p.json, ',')
	}
	return true
}

func (p *parser) list(closer byte) bool {
	p.json = append(p.json, '[')
	isWhole := p.items(closer, func() bool {
		if startsField(p.rest) { // It follows the values of a call, as a date's zone does.
			p.rest = p.rest[len(leadingWord(p.rest)+"="):]
		}
		if !p.value() {
			return false
		}
		p.json = append(p.json, ',')
		return true
	})
	if isWhole {
		p.close(']')
	}
	return isWhole
}

// arguments reads what is in the brackets after a class's name, or a tuple if there is no name.
func (p *parser) arguments(class string) bool {
	if next := p.peek(); class != "" && next == ')' || startsField(p.rest) {
		return p.object(')', '=')
	}
	start := len(p.json)
	if !p.list(')') {
		return false
	}
	switch values := gjson.ParseBytes(p.json[start:]).Array(); {
	case strings.HasSuffix(class, "datetime"):
		p.json = gjson.AppendJSONString(p.json[:start], isoDate(values))
	case len(values) == 1:
		p.json = append(p.json[:start], values[0].Raw...)
	}
	return true
}
