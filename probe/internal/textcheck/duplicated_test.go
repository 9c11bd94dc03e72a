package textcheck

import (
	"strings"
	"testing"
)

func TestDuplicatedOnEachSideOfItsThresholds(t *testing.T) {
	a, b := strings.Repeat("a", 40), strings.Repeat("b", 39)
	for chunks, want := range map[string]bool{
		"a|a|b|b|a|a|b|b":                                     false,
		"x|" + a + a + "|" + a + a:                            false,
		"1,000|,000|,000,000|1,000,000,000,000":               false,
		"a|a|b|b|x":                                           false,
		"a|a|b|b|c|c|x":                                       true,
		"x|a|a|b|b|c|c|d|d|e":                                 false,
		"x|a|a|b|b|c|c|d|d|e|e":                               true,
		"a|a|b|b|x|c|c|d|d|e|e":                               false,
		"x|" + a + "|" + a + "|" + b + "|" + b:                false,
		"x|" + a + "|" + a + "|" + b + "b|" + b + "b":         true,
		"Once upon a time, a|Once upon a time, a fox":         false,
		"The sea|The sea,|The sea, it":                        false, // 7 + 8 bytes come again
		"The sea|The sea i|The sea is":                        true,  // 7 + 9
		"The sea goes| up and down|The sea goes up and down":  false,
		"The sea| goes up| and down|The sea goes up and down": true,
		"The| sea| goes up|The sea goes up":                   false, // 15 bytes
		"\n\nThe| sea| goes up.|The sea goes up.":             true,
		a + "|" + b + "|" + a + b:                             false,
		a + "|" + b + ".|" + a + b + ".":                      true,
		"The| sea| goes up.|The sea goes up.":                 true,
	} {
		if fault := duplicated(Reply{}, channelOf(strings.Split(chunks, "|")...)); (fault != nil) != want {
			t.Errorf("%s: %+v", chunks, fault)
		}
	}
}
