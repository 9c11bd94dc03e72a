package screen

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
)

func checkPane(t *testing.T, p *requestPane, want ...string) {
	t.Helper()
	if got := ansi.Strip(strings.Join(p.draw(44, 10).Lines, "\n")); got != strings.Join(want, "\n") {
		t.Errorf("got\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

func TestTheRequestPaneFoldsByKeyMouseAndSearch(t *testing.T) {
	p := newRequestPane(probe.Header{Request: probe.Request{
		URL:  "http://localhost/v1?key=abc",
		Body: `{"model":"m","tools":[{"name":"tide","description":"Its height."}],"prompt":"Hi\n\tthere"}`,
	}}, nil)
	const heading = " Request ──────── 1 message · 1 tool · 90 B"
	checkPane(t, p, heading,
		" ▸− URL",
		"    http://localhost/v1?key=REMOVED",
		"  − settings                            3 B",
		"    model: m",
		"  + tool tide  Its height.             43 B",
		"  − 1 prompt                           13 B",
		"    Hi",
		"        there")
	runAction(tea.KeyMsg{Type: tea.KeyLeft}, p.actions())
	p.draw(44, 10)
	p.mouse(tea.MouseMsg{X: 5, Y: 2, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	p.mouse(tea.MouseMsg{X: 5, Y: 2, Button: tea.MouseButtonLeft, Action: tea.MouseActionRelease})
	if !p.find("HEIGHT", 1) {
		t.Error("the tool's description was not found")
	}
	checkPane(t, p, heading,
		"  + URL  http://localhost/v1?key=REMOVED",
		"  + settings  model: m                  3 B",
		" ▸− tool tide                          43 B",
		"    Its height.",
		"  − 1 prompt                           13 B",
		"    Hi",
		"        there")
}

// entryOfRequest returns the first entry of a collection, whose stream has a request or cannot be read.
func entryOfRequest(request probe.Request, err error) *probe.Entry {
	return new(probe.Collection).AddStored(probe.Entry{Name: "call 1"}, func() (probe.Trace, error) {
		return probe.Trace{Header: probe.Header{Request: request}}, err
	})
}

func TestTheRequestPaneShowsWhereARequestDeparts(t *testing.T) {
	at := func(clock string) probe.Request {
		system := strings.Repeat(`A rule.\n`, 60) + "It is " + clock + ` now.\nBe brief.`
		return probe.Request{Body: `{"system":"` + system + `","prompt":"Hi"}`}
	}
	later := probe.Header{Request: at("12:04:31")}
	checkPane(t, newRequestPane(later, entryOfRequest(at("12:04:17"), nil)),
		" Request ──────────────────────────────────",
		" ! Continues #1 (call 1), but first differs",
		"   from it in system:                      ",
		" - … rule.↵It is 12:04:17 now.↵Be brief.",
		" + … rule.↵It is 12:04:31 now.↵Be brief.",
		" ▸− system prompt ≠ #1                572 B",
		"    A rule.",
		"    It is 12:04:31 now.",
		"    Be brief.",
		"  − 1 prompt                            4 B")
	lines := newRequestPane(later, entryOfRequest(probe.Request{}, errors.New("gone"))).draw(100, 10).Lines
	if got := ansi.Strip(lines[1]); got != " ! Continues #1 (call 1), but differs from it. It cannot be read: gone" {
		t.Errorf("got %q", got)
	}
}

func TestTheRequestPaneFitsEverySize(t *testing.T) {
	quoted, _ := json.Marshal(awkwardText)
	body := strings.ReplaceAll(`{@:@,"tools":[{"name":@,"type":@}],"messages":[{"role":@,"content":@,@:[@,@]}]}`,
		"@", string(quoted))
	for _, request := range []probe.Request{{}, awkwardTrace().Header.Request, {Body: body}} {
		earlier := entryOfRequest(probe.Request{Body: strings.ReplaceAll(body, `"content":"`, `"content":"1`)}, nil)
		p := newRequestPane(probe.Header{Request: request}, earlier)
		for range 3 {
			for width := range 50 {
				for _, height := range []int{0, 1, 2, 3, 40} {
					checkLines(t, fmt.Sprint("at ", width, "×", height), p.draw(width, height).Lines, width, height)
				}
			}
			p.parts.ToggleAll()
		}
	}
}

// BenchmarkRequest has a request of 4 MB in 2,000 messages.
func BenchmarkRequest(b *testing.B) {
	message := `{"role":"user","content":"` + strings.Repeat("The tide comes in twice a day. ", 64) + `"}`
	body := `{"messages":[` + strings.Repeat(message+",", 1999) + message + `]}`
	open := func() *requestPane {
		p := newRequestPane(probe.Header{Request: probe.Request{Body: body}}, nil)
		p.draw(120, 40)
		return p
	}
	p := open()
	p.parts.ToggleAll()
	for _, c := range []struct {
		name string
		do   func(i int)
	}{
		{"open", func(int) { open() }},
		{"frame", func(int) { p.draw(120, 40) }},
		{"resize", func(i int) { p.draw(120+i%2, 40) }},
		{"find", func(int) { p.find("e", 1) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				c.do(i)
			}
		})
	}
}
