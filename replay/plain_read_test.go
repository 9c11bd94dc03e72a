package replay

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzAPlainReadIsDecodedAsByThePackageJSON(f *testing.F) {
	for line, isPlain := range map[string]bool{
		`{"t_ms":800.25,"data":"data: {\"a\":\"é\\n\"}\n\n","wire_bytes":7,"lag_ms":1e-1}`: true,

		`{ "data": "\u003c\u0000\/\b", "t_ms": -0 }`: true,
		`{"data":"\ud83d\ude00"}`:                    true,
		`{"data":"a","data":""}`:                     true,
		`{"data":"\ud83d\u0041"}`:                    false,
		`{"data":"\uD83D"}`:                          false,
		"{\"data\":\"\xff\"}":                        false,
		"{\"data\":\"\t\"}":                          false,
		`{"data":"\x"}`:                              false,
		`{"data":"a"} x`:                             false,
		`{"data":"a"`:                                false,
		`{"data":"a","Data":"b"}`:                    false,
		`{"data":"a","t_ms":1e999}`:                  false,
		`{"data":"a","t_ms":01}`:                     false,
		`{"data":"a","t_ms":null}`:                   false,
		`{"data":"a","wire_bytes":1.0}`:              false,
		`{"data":"a","end":"eof"}`:                   false,
	} {
		if _, ok := decodePlainRead(line); ok != isPlain {
			f.Errorf("%s: ok is %t", line, ok)
		}
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if got, ok := decodePlainRead(line); ok {
			var want laterLine
			if err := json.Unmarshal([]byte(line), &want); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v, %v", got, want, err)
			}
		}
	})
}
