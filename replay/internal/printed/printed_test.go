package printed

import (
	"encoding/json"
	"strings"
	"testing"
)

func parseLines(text string) Value {
	lines := strings.Split(text, "\n")
	return Parse(lines[0], func() (string, bool) {
		if len(lines) == 1 {
			return "", false
		}
		lines = lines[1:]
		return lines[0], true
	})
}

var wholeValues = []struct{ printed, want string }{
	{`{'a': True, 'b': None, 'c': [1, -2.5e-05, None], 3: (4, 5)}`, `{"a":true,"c":[1,-2.5e-05,null],"3":[4,5]}`},
	{`Chunk(id='x', choices=[Choice(delta=Delta(text="it's", role=None))], usage=Usage())`,
		`{"id":"x","choices":[{"delta":{"text":"it's"}}],"usage":{}}`},
	{`{ a: undefined, 'b-c': false, d: Point { x: 1 }, e: [Object: null prototype] { y: 2 } }`,
		`{"b-c":false,"d":{"x":1},"e":{"y":2}}`},
	{"{\n  a: [\n    { b: 1 },\n    2\n  ]\n}", `{"a":[{"b":1},2]}`},
	{"{\n  a: 'one\\n' +\n    'two'\n}", `{"a":"one\ntwo"}`},
	{"{'a': 1,\n 'b': ('one '\n       'two')}", `{"a":1,"b":"one two"}`},
	{"Part(\n  text=\"\"\"one\n\n\"two\" \"\"\",\n)", `{"text":"one\n\n\"two\" "}`},
	{"[`a'\"`, '\\'', \"\\/\", '']", `["a'\"","'","/",""]`},
	{`['\xe9', b'\xc3\xa9', '\u00e9', '\ud83d\ude00', '\U0001f600', '\q']`, `["é","é","é","😀","😀","\\q"]`},
	{`[<Reason.STOP: 'STOP'>, <dict len=3>, Reason.STOP, np.float64(0.5)]`, `["STOP","dict len=3","Reason.STOP",0.5]`},
	{`{ at: 2026-03-04T09:41:10.000Z }`, `{"at":"2026-03-04T09:41:10.000Z"}`},
	{`[True]`, `[true]`},
	{`[Chunk { a: 1 }]`, `[{"a":1}]`},
	{`datetime.datetime(2026, 3, 4, 9, 41)`, `"2026-03-04T09:41:00.000000"`},
	{`datetime.datetime(2026, 3, 4, 9, 41, 10, 119, tzinfo=datetime.timezone.utc)`, `"2026-03-04T09:41:10.000119Z"`},
	{`__import__('os')`, `"os"`},
}

func TestWhatPrintedValuesBecome(t *testing.T) {
	for _, c := range wholeValues {
		if got := parseLines(c.printed); got != (Value{JSON: c.want, IsWhole: true}) {
			t.Errorf("%s: %+v", c.printed, got)
		}
	}
}

func TestWhatIsLeftOutOrLeftOver(t *testing.T) {
	for printed, want := range map[string]Value{
		`{ a: [Object], b: [ [Array] ] }`: {JSON: `{"b":[null]}`, IsWhole: true, IsAbridged: true},
		`[ 1, ... 5 more items ]`:         {JSON: `[1]`, IsWhole: true, IsAbridged: true},
		`{'a': 1}{'b': 2}`:                {JSON: `{"a":1}`, Rest: `{'b': 2}`, IsWhole: true},
		`{'a': 'cut`:                      {JSON: `{"a":"cut`},
		"{'a': 1,\nso long":               {JSON: `{"a":1,"so":`, Rest: "long"},
	} {
		if got := parseLines(printed); got != want {
			t.Errorf("%s: %+v", printed, got)
		}
	}
}

func TestFieldsWithNoBrackets(t *testing.T) {
	got := ParseFields(`content=' a' extra={} done=None message=Message(role='user') took 5 ms`, nil)
	if got != (Value{JSON: `{"content":" a","extra":{},"message":{"role":"user"}}`, Rest: "took 5 ms", IsWhole: true}) {
		t.Errorf("%+v", got)
	}
}

func TestNestingIsLimited(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if !Parse(nested(200), nil).IsWhole || Parse(nested(201), nil).IsWhole {
		t.Error("the limit is not 200 levels")
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range wholeValues {
		f.Add(c.printed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range []Value{parseLines(text), ParseFields(text, nil)} {
			if value.IsWhole && !json.Valid([]byte(value.JSON)) {
				t.Errorf("%q gives %q", text, value.JSON)
			}
		}
	})
}
