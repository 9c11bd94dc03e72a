package replay

import (
	"fmt"
	"strings"
	"testing"
)

func TestThirtyDaysAreNamedWhenTheyArePassed(t *testing.T) {
	const limit = "limit of 30 days"
	// 30 days are 2,592,000 s.
	for atTheLimit, past := range map[string]*strings.Replacer{
		`{"tokbeat":1}` + "\n" + `{"t_ms":2592000000,"data":"x"}` + "\n":     strings.NewReplacer("2592000000", "2592000001"),
		lines("<T> data: <E>", "1767000000.001", "1769592000.001"):           strings.NewReplacer("2000.001", "2000.002"),
		lines("2026-01-<T> data: <E>", "01 09:00:00.001", "31 09:00:00.001"): strings.NewReplacer("31 09", "31 10"),
		lines("<T>s data: <E>", "0.001", "2592000.000"):                      strings.NewReplacer("2592000", "99999999999"),
	} {
		if _, err := read(atTheLimit); err != nil {
			t.Errorf("%q: %v", atTheLimit, err)
		}
		if _, err := read(past.Replace(atTheLimit)); !strings.HasPrefix(fmt.Sprint(err), "f:2: ") ||
			!strings.Contains(fmt.Sprint(err), limit) {
			t.Errorf("%q: %v", past.Replace(atTheLimit), err)
		}
	}
	r := imported(t, `{"created_at":"2026-01-01T09:00:00.4Z","response":"a","done":false}
{"created_at":"2026-02-01T09:00:00.4Z","response":"b","done":true}`, Options{})
	if r.Answer != "ab" || !strings.Contains(fmt.Sprint(r.Remarks), limit) {
		t.Errorf("%q, %q", r.Answer, r.Remarks)
	}
}
