package wire

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// redactionRules say which fields of a dialect's events stay in a redacted recording, and in what form. A field that
// no rule names is dropped, so one that nobody foresaw cannot leak. White space parts the names in each list.
//
// Relays mix the dialects' fields, so every dialect's rules apply to every stream, and a name counts at any depth.
// List a name under words or labels only if no server would put the conversation in a field of that name.
type redactionRules struct {
	// words hold a word of the protocol, a model's name or a date. They stay if they look like one, and a credential
	// that happens to equal one is not masked there.
	words string
	// labels hold an id or another short tag. They stay if they look like one.
	labels string
	// text fields hold the conversation. They are overwritten and keep their length, so that a chunk is still a chunk.
	text string
	// containers hold an object, or an array of objects, with further fields to redact.
	containers string
	// numbers hold a number or a boolean, which stays, or an object, of which the fields that match numberName stay.
	numbers string

	// special is for a field whose name alone does not say what to do. It is asked before the lists, and returns the
	// JSON to keep, or "" to drop the field.
	special func(field) (kept string, handled bool)
	// numberList returns the JSON to keep of an array among the numbers, or "". Such arrays are otherwise dropped.
	numberList func(array gjson.Result) string
}

// A field is a member of a JSON object, with its surroundings.
type field struct {
	name   string
	value  gjson.Result
	object gjson.Result // the object that the field is a member of
	parent string       // the name of the field that holds that object; "" at the top
}

// commonRedaction covers errors, pings and ids, which look alike in every dialect and in streams of no known one.
var commonRedaction = redactionRules{
	words:      `type object role status model`,
	labels:     `id request_id`,
	text:       `error message`,
	containers: `error message`,
	special: func(f field) (string, bool) {
		if f.name == "code" && f.parent == "error" { // elsewhere, code is a program that the model wrote
			return keepWord(f.value), true
		}
		if f.name == "event" && f.value.Str == "error" {
			return f.value.Raw, true
		}
		return "", f.name == "id" && f.value.Type == gjson.Number // it may be a token's, and so spell the text
	},
}

var (
	protocolWord = regexp.MustCompile(`^[\w.:/@+-]{0,128}$`)
	numberName   = regexp.MustCompile(`(?i)token|time|_ms$|_n$|latency`)
)

// A redactor applies several sets of rules at once.
type redactor struct {
	rules                                    []redactionRules
	words, labels, text, containers, numbers map[string]bool
}

var allDialects = newRedactor(dialects...)

func newRedactor(covered ...*Dialect) *redactor {
	r := &redactor{rules: []redactionRules{commonRedaction, invokeRedaction}}
	for _, dialect := range covered {
		r.rules = append(r.rules, dialect.redaction)
	}
	union := func(listOf func(redactionRules) string) map[string]bool {
		names := map[string]bool{}
		for _, rules := range r.rules {
			maps.Copy(names, set(listOf(rules)))
		}
		return names
	}
	r.words = union(func(rules redactionRules) string { return rules.words })
	r.labels = union(func(rules redactionRules) string { return rules.labels })
	r.text = union(func(rules redactionRules) string { return rules.text })
	r.containers = union(func(rules redactionRules) string { return rules.containers })
	r.numbers = union(func(rules redactionRules) string { return rules.numbers })
	return r
}

// WordFields lists the fields, of any dialect, that hold a word of the protocol, a model's name or a date.
func WordFields() []string { return slices.Sorted(maps.Keys(allDialects.words)) }

// redactObject returns what stays of an object. parent is the name of the field that holds it.
func (r *redactor) redactObject(parent string, object gjson.Result) string {
	return rebuildObject(object, func(name string, value gjson.Result) string {
		for _, rules := range r.rules {
			if rules.special == nil {
				continue
			}
			if kept, handled := rules.special(field{name, value, object, parent}); handled {
				return kept
			}
		}
		return r.redactByName(name, value)
	})
}

// redactByName returns the JSON that stays of a field's value, or "".
func (r *redactor) redactByName(name string, value gjson.Result) string {
	switch {
	case (r.words[name] || r.labels[name]) && keepWord(value) != "":
		return value.Raw
	case r.text[name] && value.Type == gjson.String:
		return overwrittenString(len(value.Str))
	case r.numbers[name]:
		return r.keepNumbers(value)
	case r.containers[name] && value.Type == gjson.JSON:
		return rebuildEach(value, func(object gjson.Result) string { return r.redactObject(name, object) })
	case r.text[name] && value.IsObject(): // a tool's arguments, whose keys are text too
		return overwrittenObject(len(arguments(value)))
	}
	return ""
}

func (r *redactor) keepNumbers(value gjson.Result) string {
	switch {
	case value.IsObject():
		return rebuildObject(value, func(name string, member gjson.Result) string {
			if !numberName.MatchString(name) || !protocolWord.MatchString(name) {
				return ""
			}
			return r.keepNumbers(member)
		})
	case value.IsArray():
		for _, rules := range r.rules {
			if rules.numberList == nil {
				continue
			}
			if kept := rules.numberList(value); kept != "" {
				return kept
			}
		}
	case value.Type == gjson.Number || value.IsBool():
		return value.Raw
	}
	return ""
}

// keepWord returns the JSON of a value that looks like a word of a protocol or an id, and "" for any other.
func keepWord(value gjson.Result) string {
	if value.Type == gjson.JSON || !protocolWord.MatchString(value.String()) {
		return ""
	}
	return value.Raw
}

// overwrittenString returns a JSON string whose content is size bytes.
func overwrittenString(size int) string { return `"` + strings.Repeat("x", size) + `"` }

// overwrittenObject returns a JSON object of size bytes, or {} if no object with a member is that small.
func overwrittenObject(size int) string {
	const smallest = len(`{"":0}`)
	if size < smallest {
		return "{}"
	}
	return "{" + overwrittenString(size-smallest) + ":0}"
}

// rebuildObject writes an object from the members for which keep returns JSON.
func rebuildObject(object gjson.Result, keep func(name string, value gjson.Result) string) string {
	var members []string
	eachField(object, func(name string, value gjson.Result) {
		if kept := keep(name, value); kept != "" {
			members = append(members, strconv.Quote(name)+":"+kept)
		}
	})
	return "{" + strings.Join(members, ",") + "}"
}

// rebuildEach applies rebuild to an object, or to each element of an array. It returns "" for any other value.
func rebuildEach(value gjson.Result, rebuild func(gjson.Result) string) string {
	switch {
	case value.IsObject():
		return rebuild(value)
	case value.IsArray():
		var elements []string
		each(value, func(element gjson.Result) { elements = append(elements, rebuild(element)) })
		return "[" + strings.Join(elements, ",") + "]"
	}
	return ""
}
