package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// each calls visit for the elements of an array, and for nothing else.
func each(array gjson.Result, visit func(gjson.Result)) {
	if array.IsArray() {
		array.ForEach(func(_, element gjson.Result) bool {
			visit(element)
			return true
		})
	}
}

// eachField calls visit for the members of an object that are not null, in one pass.
func eachField(object gjson.Result, visit func(name string, value gjson.Result)) {
	if object.IsObject() {
		object.ForEach(func(name, value gjson.Result) bool {
			if value.Type != gjson.Null {
				visit(name.Str, value)
			}
			return true
		})
	}
}

// hasOnly reports whether an object has no members but some that are named.
func hasOnly(object gjson.Result, names map[string]bool) bool {
	holds := true
	eachField(object, func(name string, _ gjson.Result) { holds = holds && names[name] })
	return holds
}

// isEmpty reports whether a JSON value holds nothing that could be output.
func isEmpty(value gjson.Result) bool {
	return value.Str == "" && (value.Type != gjson.JSON || len(strings.TrimSpace(value.Raw[1:len(value.Raw)-1])) == 0)
}

// set makes a set of the words in a text.
func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
