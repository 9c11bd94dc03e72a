package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// These patterns read a text as it is or escaped for JSON, and also match a credential that has only begun.
var (
	linkInText = regexp.MustCompile(`:\\?/\\?/(?:[^\s"'\\<>` + "`" + `]|\\[u/])*`)
	// userInLink has a group for a password, for one that holds a slash and so is no port, and for a user alone.
	userInLink      = regexp.MustCompile(`^:[\\/]+(?:[^/:\[]*:(?:([^/]+)|([^\d/][^@]*))|([^/:@]+))@`)
	parameterInLink = regexp.MustCompile(`(?:[?&;]|\\u0026)([\w.-]+)=([^&;#\\)]+)`)
	// variable matches what stands for a credential in a program or a manual.
	variable = regexp.MustCompile(`^(\$?\{.*|\$[A-Z_]+|%s|\*+|` + Removed + `)$`)

	// keyInCommand has a group for a password, and for any other value that is named or has a known prefix.
	keyInCommand = regexp.MustCompile(`(?i:passw(?:or)?d|pwd)=\\*["']?([^\s"'\\;&(\[]+)` +
		`|(?i:(?:key|token|secret|passw(?:or)?d|pwd)\\*["']?\s*[:= ]\s*\\*["']?|(?:bearer|basic) )([\w.~+/=-]+)` +
		`|(?:\b|\\n)((?:` + keyPrefixes + `)[\w.+/=-]*)`)
	// commandHints spare most lines that slow pattern. Each of its matches has one, in lower case.
	commandHints = strings.Fields("key token secret passw pwd bearer basic " +
		"sk- k_ xai- hf_ gho_ ghp_ ghs_ ghu_ github_ glpat- xox akia asia aiza ya29 eyj")
	prefixedKey = regexp.MustCompile(`^(` + keyPrefixes + `)[\w.+=-]{12,}$`)
	fieldInText = regexp.MustCompile(`"([\w.-]+)"\s*:\s*["\[{]`)
)

// isKey judges a word by its looks alone. A model's name with a date and a size in it is not yet random enough.
func isKey(word string) bool {
	const shortest = 16
	return len(word) >= shortest && (prefixedKey.MatchString(word) || randomLength(word) >= shortest)
}

// Path overwrites the keys in a URL's path, and remembers them. What follows a plural, as in models/NAME or
// threads/ID, names a thing and stays, unless it has a key's prefix.
func (s *Set) Path(path string) string {
	segments, isName := strings.Split(path, "/"), false
	for i, segment := range segments {
		if prefixedKey.MatchString(segment) {
			s.rememberEncoded(segment, sure)
			segments[i] = strings.Repeat("*", len(segment))
		} else if !isName && isKey(segment) {
			s.rememberEncoded(segment, possible)
			segments[i] = strings.Repeat("*", len(segment))
		}
		isName = collectionName.MatchString(segment) && !credentialLikeName.MatchString(segment)
	}
	return strings.Join(segments, "/")
}

var collectionName = regexp.MustCompile(`^([a-zA-Z_-]{3,}[a-jl-z]s|model)$`) // "hooks" lead to a secret

// A textScan overwrites the credentials that a text shows by itself, and remembers them.
type textScan struct {
	*Set
	text    string
	masked  []byte // nil until something is overwritten
	isWhole bool
	open    int // the text from here on may be a credential that is still arriving
}

// maskText overwrites the credentials in a text's URLs, of any scheme. A tool's arguments are searched for keys too,
// which in a prompt's prose could be a mere example.
func (s *Set) maskText(text string, isArgument bool) string {
	scan := textScan{Set: s, text: text, isWhole: true}
	if scan.links(); isArgument {
		scan.commands()
	}
	return scan.result()
}

// maskArguments is maskText for a part of a tool call's JSON. The result is final up to open.
func (s *Set) maskArguments(text string, isWhole bool) (masked string, open int) {
	scan := textScan{Set: s, text: text, isWhole: isWhole, open: len(text)}
	scan.fields()
	scan.links()
	scan.commands()
	return scan.result(), scan.open
}

func (t *textScan) result() string {
	if t.masked == nil {
		return t.text
	}
	return string(t.masked)
}

// isOpen reports whether a value may go on in the next piece of the text, and then waits for it.
func (t *textScan) isOpen(start, end int) bool {
	if t.isWhole || strings.TrimLeft(t.text[end:], `\`) != "" {
		return false
	}
	t.open = min(t.open, start)
	return true
}

func (t *textScan) hide(start, end int) {
	if t.masked == nil {
		t.masked = []byte(t.text)
	}
	overwrite(t.masked[start:end])
}

func (t *textScan) hideAndRemember(start, end int) {
	if value := t.text[start:end]; !variable.MatchString(value) {
		t.rememberEncoded(gjson.Parse(`"`+value+`"`).Str, sure)
		t.hide(start, end)
		t.hasMaskedText = true
	}
}

// matchedGroup returns the number and the range of the only group that took part in a match.
func matchedGroup(match []int, offset int) (group, start, end int) {
	group = 1 + slices.IndexFunc(match[2:], func(index int) bool { return index >= 0 })/2
	return group, offset + match[2*group], offset + match[2*group+1]
}

func (t *textScan) links() {
	for _, at := range linkInText.FindAllStringIndex(t.text, -1) {
		link := t.text[at[0]:at[1]]
		if t.isOpen(at[0], at[1]) {
			return
		}
		if match := userInLink.FindStringSubmatchIndex(link); match != nil {
			const userAlone = 3
			if group, start, end := matchedGroup(match, at[0]); group != userAlone || isKey(t.text[start:end]) {
				t.hideAndRemember(start, end)
			}
		}
		for _, match := range parameterInLink.FindAllStringSubmatchIndex(link, -1) {
			name, value := link[match[2]:match[3]], link[match[4]:match[5]]
			if keyName.MatchString(snakeCase(name)) || certaintyOf(name, possible) > possible && looksRandom(value) {
				t.hideAndRemember(at[0]+match[4], at[0]+match[5])
			}
		}
	}
}

// commands finds the keys in a command line, a program or a file of settings.
func (t *textScan) commands() {
	offset := 0
	for line := range strings.Lines(t.text) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(commandHints, func(hint string) bool { return strings.Contains(lower, hint) }) {
			for _, match := range keyInCommand.FindAllStringSubmatchIndex(line, -1) {
				const password = 1
				group, start, end := matchedGroup(match, offset)
				isPassword := group == password && strings.ContainsFunc(t.text[start:end], unicode.IsDigit)
				if !t.isOpen(start, end) && (isPassword || isKey(t.text[start:end])) {
					t.hideAndRemember(start, end)
				}
			}
		}
		offset += len(line)
	}
}

// fields overwrites the values that would be removed from the same call in a request.
func (t *textScan) fields() {
	for _, match := range fieldInText.FindAllStringSubmatchIndex(t.text, -1) {
		start, cleaner := match[1]-1, bodyCleaner{Set: t.Set, isPlainHeader: isContentHeader}
		named := t.fieldNamed(t.text[match[2]:match[3]])
		if !named.isKey && !named.isAmbiguous && !named.holdsHeaders || wire.TooDeep(t.text[start:]) {
			continue
		}
		value := gjson.Get("["+t.text[start:], "0") // The bracket makes it stop at the value's end.
		if !gjson.Valid(value.Raw) {
			if t.isOpen(start, len(t.text)) {
				return
			}
			value = gjson.Parse(t.text[start:])
		}
		cleaner.onRemoved = func(quoted string) {
			for from := 0; strings.Contains(value.Raw[from:], quoted); from += len(quoted) {
				from += strings.Index(value.Raw[from:], quoted)
				t.hide(start+from+1, start+from+1+len(strings.TrimSuffix(quoted[1:], `"`)))
			}
		}
		cleaner.clean(value, place{field: named, inConversation: true})
	}
}

func isContentHeader(name string) bool { return name == "accept" || name == "content-type" }
