package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"tokbeat/probe"
	"tokbeat/probe/tap"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

const callsPeriod = 200 * time.Millisecond

// A callList is the page of tap: the app's streams, the newest first.
type callList struct {
	app      *App
	proxy    *tap.Proxy
	route    string
	problems <-chan error

	rows     []callRow
	selected int // a call's ID, or 0 for the newest
	work     pacer
}

// A callRow is a call, and its figures as last worked out.
type callRow struct {
	*tap.Call
	cells []string
	ended bool
}

// Tap shows a proxy's streams. route says where it listens and forwards, and problems what else went wrong.
func (a *App) Tap(proxy *tap.Proxy, route string, problems <-chan error) {
	a.push(&callList{app: a, proxy: proxy, route: route, problems: problems})
}

// moving is always true, since a call may come at any time. A frame that has not changed is not drawn.
func (l *callList) moving() bool { return true }

func (l *callList) advance(now time.Time) tea.Cmd {
	select {
	case err := <-l.problems:
		l.app.warn(err)
	default:
	}
	known := l.rows
	return l.work.start(now, callsPeriod, func() func() {
		var rows []callRow
		for _, call := range slices.Backward(l.proxy.Calls()) {
			if at := slices.IndexFunc(known, func(row callRow) bool { return row.Call == call && row.ended }); at >= 0 {
				rows = append(rows, known[at])
			} else {
				rows = append(rows, newCallRow(call))
			}
		}
		return func() { l.rows = rows }
	})
}

func newCallRow(call *tap.Call) callRow {
	report := call.Stream.Report()
	m, ended := report.Metrics, report.Ending.Kind != probe.Streaming
	state := theme.Warn.Paint("● live")
	if verdict := report.Verdict(); verdict.Problem {
		state = theme.Bad.Paint("✗ " + theme.Safe(verdict.Text))
	} else if ended && verdict.Smooth {
		state = theme.Good.Paint("✓ " + verdict.Text)
	} else if ended {
		state = theme.Faint.Paint("? " + theme.Safe(verdict.Text))
	}
	const modelWidth = 14
	return callRow{call, []string{
		strconv.Itoa(call.ID), call.Started.Format(time.TimeOnly), layout.Fit(theme.Safe(cmp.Or(report.Request.Model, call.Path)), modelWidth),
		format.Time(m.TTFT), format.Count(report.Tokens.Output), format.Number(m.DecodeRate), format.Number(m.E2ERate), state,
	}, ended}
}

func (l *callList) index() int {
	return max(0, slices.IndexFunc(l.rows, func(row callRow) bool { return row.ID == l.selected }))
}

func (l *callList) press(msg tea.KeyMsg) tea.Cmd {
	if len(l.rows) == 0 {
		return nil
	}
	move := func(by int) {
		index := max(0, min(l.index()+by, len(l.rows)-1))
		if l.selected = l.rows[index].ID; index == 0 {
			l.selected = 0
		}
	}
	act(msg, []action{
		{keys.move, move},
		{keys.page, func(by int) { move(by * pageEvents) }},
		{keys.ends, func(by int) { move(by * len(l.rows)) }},
		{keys.open, func(int) {
			var sources []Source
			for _, row := range slices.Concat(l.rows[l.index():], l.rows[:l.index()]) {
				sources = append(sources, streamSource(fmt.Sprintf("call %d", row.ID), row.Stream, row.Started))
			}
			l.app.drillInto(sources)
		}},
	})
	return nil
}

func (l *callList) view(width, height int) []string {
	top := []string{titleBar("tap  "+theme.Safe(l.route), "", width), ""}
	body := layout.Indent(" ", layout.Wrap(theme.Faint, "Waiting for the app. Set its base URL to the first address above.", width-2))
	if len(l.rows) > 0 {
		first := max(0, l.index()-(height-5))
		rows := [][]string{{" ", "#", "started", "model", "TTFT", "N", "decode/s", "e2e/s", ""}}
		for i := first; i < min(len(l.rows), first+height-4); i++ {
			rows = append(rows, append([]string{layout.Pointer(i == l.index())}, l.rows[i].cells...))
		}
		const widthForAll = 110
		if body = layout.Table("lrllrrrrl", rows...); width < widthForAll { // the verdict needs the room more
			for i := range rows {
				rows[i] = slices.Delete(rows[i], 2, 4)
			}
			body = layout.Table("lrrrrrl", rows...)
		}
	}
	return framed(top, body, []string{footer(width, keys.move, saying(keys.open, "enter", "inspect"))}, height)
}
