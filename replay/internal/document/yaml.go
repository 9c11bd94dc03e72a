package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"tokbeat/probe"
)

// These limit a file, which the parser holds whole, and its JSON, in which aliases are expanded.
const (
	maxYAMLBytes = 16 << 20
	maxJSONBytes = 32 << 20
)

// maxSeparators bounds the values before they are parsed, since each takes about 200 bytes however short it is.
const maxSeparators = 2_000_000

var (
	errSeparators = errors.New("it is YAML with more lines, commas and brackets than the limit of 2,000,000")
	errYAMLSize   = fmt.Errorf("it is YAML larger than the limit of %d MiB", maxYAMLBytes>>20)
	errAliases    = fmt.Errorf("it is YAML past the limit of %d MiB once its aliases are expanded", maxJSONBytes>>20)
)

var (
	// yamlLine matches the start of a line that a recorder may write. A quoted text can end at the margin.
	yamlLine = regexp.MustCompile(`^(?:[\s#%!'"]|-[\s-]|\.\.\.|:?[A-Za-z_][\w.-]*:(?:[\s\pZ]|$))`)
	// sseLine matches the lines of a body that are valid YAML too.
	sseLine = regexp.MustCompile(`^(?:data|event):`)
	// cassetteKey matches a line that shows a cassette even if it is too damaged to parse, as by tabs in its margin.
	cassetteKey = regexp.MustCompile(`(?m)^(?:(?:http_)?interactions|when):\s*$`)
	// documentKey matches what sets a document apart from lines such as "INFO: ready": a key at a second level, an
	// empty list, or a quoted body.
	documentKey = regexp.MustCompile(`(?m)^[ -]+[\w.-]+:\s|: \[\]\s*$|^body: ["'|]`)
)

// isYAML tells a document from the many logs and bodies that are valid YAML. Two of three signs show a document: it has
// an exchange, it has no object as a program prints one, and it is sound, which is YAML to the end with no key twice.
func isYAML(start string) bool {
	if !strings.Contains(start, "\n") {
		start = strings.ReplaceAll(start, "\r", "\n")
	}
	size := 0
	for line := range strings.Lines(start) {
		if !yamlLine.MatchString(line) || sseLine.MatchString(line) {
			break
		}
		size += len(line)
	}
	if cassetteKey.MatchString(start[:size]) {
		return true
	} else if !documentKey.MatchString(start[:size]) {
		return false
	}
	file, err := parseYAML([]byte(start[:size]))
	isSound, hasExchange := !strings.Contains(start[size:], "\n") && !file.hasInnerFault, false
	for _, document := range file.documents {
		isSound = isSound && document.Type != gjson.String && jsontext.Value(document.Raw).IsValid()
		for _, saved := range findExchanges(document, 0, false) {
			hasExchange = hasExchange || saved.response.body().Exists()
		}
	}
	return err != nil || hasExchange && isSound || (hasExchange || isSound) && !file.hasPrintedObject
}

func readYAML(file io.Reader, options Options) ([]probe.Trace, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxYAMLBytes+1))
	if err != nil {
		return nil, err
	}
	parsed, err := parseYAML(content)
	if err != nil {
		return nil, err
	}
	return readCassette(parsed.documents, parsed.damage, options)
}

// A yamlFile is a file's documents as JSON, up to any fault.
type yamlFile struct {
	documents        []gjson.Result
	damage           string // words the fault without quoting the file, which may hold keys
	hasPrintedObject bool   // it has {"a": 1}, which is valid YAML that no writer of YAML makes
	hasInnerFault    bool   // the file is not merely cut short
}

// parseYAML fails only if a limit is passed.
func parseYAML(content []byte) (file yamlFile, err error) {
	const maxAttempts = 4
	separators := 0
	for _, separator := range []string{"\n", ",", "[", "{", "- ", "? "} {
		separators += bytes.Count(content, []byte(separator))
	}
	if len(content) > maxYAMLBytes {
		return file, errYAMLSize
	} else if separators > maxSeparators {
		return file, errSeparators
	}
	for range maxAttempts {
		text, err := file.toJSON(content)
		fault, isFault := errors.AsType[*yaml.LoadError](err)
		if !isFault {
			file.documents, _ = jsonRecords(text)
			return file, err
		}
		lines := bytes.SplitAfter(bytes.TrimRight(content, " \r\n"), []byte("\n"))
		line := min(cmp.Or(fault.Mark.Line, len(lines)), len(lines))
		if file.hasInnerFault = file.hasInnerFault || line < len(lines); fault.Stage == yaml.ScannerStage {
			line = min(line, cmp.Or(fault.ContextMark.Line, line)) // A quoted text that never ends goes whole.
		}
		content = bytes.Join(lines[:line-1], nil)
		file.damage = fmt.Sprintf("the file's YAML is cut or damaged at line %d", line)
	}
	file.hasInnerFault = true
	return file, nil
}

// toJSON writes one JSON value for each document.
func (f *yamlFile) toJSON(content []byte) (string, error) {
	var text []byte
	for d := yaml.NewDecoder(bytes.NewReader(content)); len(text) <= maxJSONBytes; {
		var document yaml.Node
		if err := d.Decode(&document); errors.Is(err, io.EOF) {
			return string(text), nil
		} else if err != nil {
			return "", err
		}
		text = append(f.appendJSON(text, &document, 0), '\n')
	}
	return "", errAliases
}

// appendJSON stops once the text is past the limit. No tag runs any code.
func (f *yamlFile) appendJSON(text []byte, node *yaml.Node, depth int) []byte {
	const maxDepth = 200 // An alias may be inside the node that it names.
	switch node = contentOf(node); {
	case len(text) > maxJSONBytes:
		return text
	case depth > maxDepth || node.ShortTag() == "!!null":
		return append(text, "null"...)
	case node.Kind == yaml.MappingNode:
		text = append(text, '{')
		for pair := range slices.Chunk(node.Content, 2) {
			f.hasPrintedObject = f.hasPrintedObject || node.Style&yaml.FlowStyle != 0 && pair[0].Style != 0
			text = append(gjson.AppendJSONString(text, contentOf(pair[0]).Value), ':')
			text = append(f.appendJSON(text, pair[1], depth+1), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}')
	case node.Kind == yaml.SequenceNode:
		text = append(text, '[')
		for _, element := range node.Content {
			text = append(f.appendJSON(text, element, depth+1), ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']')
	case strings.HasSuffix(node.Tag, "binary"):
		return gjson.AppendJSONString(text, binaryPrefix+strings.Join(strings.Fields(node.Value), ""))
	case slices.Contains([]string{"!!int", "!!float", "!!bool"}, node.ShortTag()) && isJSON(node.Value):
		return append(text, node.Value...)
	}
	return gjson.AppendJSONString(text, node.Value)
}

// contentOf looks through a document, an alias, and a Python object such as a BytesIO, whose content is the first of
// its arguments or of its state.
func contentOf(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.DocumentNode && len(node.Content) > 0 {
		node = node.Content[0]
	}
	if node.Alias != nil {
		node = node.Alias
	}
	if !strings.Contains(node.Tag, "python/object/") {
		return node
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 1 {
		node = node.Content[1]
	}
	if node.Kind == yaml.SequenceNode && len(node.Content) > 0 {
		node = node.Content[0]
	}
	return cmp.Or(node.Alias, node)
}
