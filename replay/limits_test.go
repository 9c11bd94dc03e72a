package replay

import (
	"fmt"
	"strings"
	"testing"
)

func TestThirtyDaysAreNamedWhenTheyArePassed(t *testing.T) {
	const limit = "limit of 30 days"
	// 30 days are 2,592,000 s.
	for _, c := range []struct{ content, atTheLimit, past string }{
		{`{"tokbeat":1}` + "\n" + `{"t_ms":<LAST>,"data":"x"}` + "\n", "2592000000", "2592000001"},
		{dataLines("1767000000.001", "<LAST>"), "1769592000.001", "1769592000.002"},
		{lines("2026-01-<T> data: <E>", "01 09:00:00.001", "<LAST>"), "31 09:00:00.001", "31 09:00:00.002"},
		{lines("<T>s data: <E>", "0.001", "<LAST>"), "2592000.000", "99999999999.000"},
	} {
		if _, err := read(strings.Replace(c.content, "<LAST>", c.atTheLimit, 1)); err != nil {
			t.Errorf("%s: %v", c.atTheLimit, err)
		}
		_, err := read(strings.Replace(c.content, "<LAST>", c.past, 1))
		if message := fmt.Sprint(err); !strings.HasPrefix(message, "f:2: ") || !strings.Contains(message, limit) {
			t.Errorf("%s: %v", c.past, err)
		}
	}
	r := imported(t, `{"created_at":"2026-01-01T09:00:00.4Z","response":"a","done":false}
{"created_at":"2026-02-01T09:00:00.4Z","response":"b","done":true}`, Options{})
	if r.Answer != "ab" || !hasRemark(r, limit) {
		t.Errorf("%q, %q", r.Answer, r.Remarks)
	}
}
