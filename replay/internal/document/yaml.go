package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"tokbeat/probe"
)

// maxCassetteBytes limits a cassette, both as a file and with its aliases expanded. The parser holds it whole.
const maxCassetteBytes = 16 << 20

// maxSeparators bounds the values before they are parsed, since each takes about 200 bytes however short it is.
const maxSeparators = 2_000_000

var (
	errSeparators   = errors.New("it is a cassette with more lines, commas and brackets than the limit of 2,000,000")
	errCassetteSize = fmt.Errorf("it is a cassette larger than the limit of %d MiB", maxCassetteBytes>>20)
	errAliases      = fmt.Errorf("%w once its aliases are expanded", errCassetteSize)
)

// yamlCassetteStart matches a list of interactions with nothing before it but a version and comments.
// Its group is what starts each interaction.
var yamlCassetteStart = regexp.MustCompile(`\A(?:(?:#|---|%|version:|recorded_with:)[^\r\n]*[\r\n]|\s)*` +
	`(?:http_)?interactions:(?: *\[\]|\s*([\r\n] *-)\s+(?:&\w+\s+)?(?:id|request|response):)`)

func readWithinLimit(file io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(file, maxCassetteBytes+1))
	if len(content) > maxCassetteBytes {
		return nil, errCassetteSize
	}
	separators := 0
	for _, separator := range []string{"\n", ",", "[", "{", "- ", "? "} {
		separators += bytes.Count(content, []byte(separator))
	}
	if separators > maxSeparators {
		return nil, errSeparators
	}
	return content, err
}

func readYAMLCassette(file io.Reader, options Options) ([]probe.Trace, error) {
	content, err := readWithinLimit(file)
	if err != nil {
		return nil, err
	}
	root, damage := parseYAML(content)
	if itemStart := yamlCassetteStart.FindSubmatch(content)[1]; root == nil && itemStart != nil {
		root, _ = parseYAML(content[:bytes.LastIndex(content, itemStart)]) // A cut spoils only the last interaction.
	}
	return readTree(root, damage, options)
}

// readJSONCassette reads what vcrpy's JSON serializer writes.
func readJSONCassette(file io.Reader, options Options) ([]probe.Trace, error) {
	content, err := readWithinLimit(file)
	if err != nil {
		return nil, err
	}
	// JSON is YAML, except for the escapes of surrogate pairs, which formatting it removes.
	value := jsontext.Value(content)
	if err := value.Format(lenient...); err != nil {
		return readTree(nil, describeDamage(err), options)
	}
	root, damage := parseYAML(value)
	return readTree(root, damage, options)
}

func readTree(root *yaml.Node, damage string, options Options) ([]probe.Trace, error) {
	if root == nil {
		return nil, errors.New("it is a cassette, but " + damage)
	} else if expandedSize(root, map[*yaml.Node]int{}) > maxCassetteBytes {
		return nil, errAliases
	}
	return readCassette(root, damage, options)
}

// parseYAML returns the first document or, without quoting the file, why it cannot.
func parseYAML(content []byte) (root *yaml.Node, damage string) {
	var document yaml.Node
	err := yaml.Unmarshal(content, &document)
	if fault, hasPlace := errors.AsType[*yaml.LoadError](err); hasPlace && fault.Mark.Line > 0 {
		return nil, fmt.Sprintf("the file's YAML is cut or damaged at line %d", fault.Mark.Line)
	} else if err != nil || len(document.Content) == 0 {
		return nil, "the file's YAML is cut or damaged"
	}
	return document.Content[0], ""
}

// expandedSize is about how many bytes a node would take without aliases. It stops just past the limit.
func expandedSize(node *yaml.Node, anchored map[*yaml.Node]int) int {
	const overLimit = maxCassetteBytes + 1
	if node.Alias != nil {
		if size, isKnown := anchored[node.Alias]; isKnown {
			return size
		}
		return overLimit // The alias is inside the node that it names.
	}
	size := 1 + len(node.Value)
	for _, child := range node.Content {
		size = min(size+expandedSize(child, anchored), overLimit)
	}
	if node.Anchor != "" {
		anchored[node] = size
	}
	return size
}

func resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Alias != nil {
		return node.Alias
	}
	return node
}

// fields yields nothing for a node that is nil or no mapping.
func fields(mapping *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if mapping = resolve(mapping); mapping == nil || mapping.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if !yield(scalar(pair[0]), resolve(pair[1])) {
				return
			}
		}
	}
}

// field returns the first field that has one of the names, or nil.
func field(mapping *yaml.Node, names ...string) *yaml.Node {
	for name, value := range fields(mapping) {
		if slices.Contains(names, name) {
			return value
		}
	}
	return nil
}

// scalar returns a node's text or bytes, or "" if it has none. Of the tags only binary counts, so none runs any code.
func scalar(node *yaml.Node) string {
	switch node = resolve(node); {
	case node == nil || node.ShortTag() == "!!null":
		return ""
	case strings.HasSuffix(node.Tag, "binary"):
		return decodeBase64(node.Value)
	}
	return node.Value
}
