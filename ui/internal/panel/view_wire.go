package panel

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

var phaseLooks = map[string]struct {
	glyph string
	ink   theme.Ink
}{
	"DNS": {"▒", theme.Decode}, "connect": {"█", theme.Decode}, "TLS": {"▓", theme.Answer},
	"model load": {"▚", theme.Reasoning}, "queue": {"▄", theme.Warn}, "prefill": {"▀", theme.Good}, "unexplained": {"░", theme.Faint},
}

// WaitBar draws TTFT as one bar of its parts, with a legend that names the server's.
func WaitBar(r *probe.Report, width int) []string {
	heading := layout.Rule("Wait for the first token", format.OrReason(r.Metrics.TTFT, format.Time), width)
	total := 0.0
	for _, phase := range r.Wait {
		total += phase.Ms
	}
	lines, passed, drawn := []string{heading, "", ""}, 0.0, 0
	for _, phase := range r.Wait {
		look := phaseLooks[phase.Name]
		passed += phase.Ms
		upTo := int(math.Round(passed / total * float64(width)))
		lines[1], drawn = lines[1]+look.ink.Paint(layout.Repeat(look.glyph, upTo-drawn)), upTo
		entry := look.ink.Paint(look.glyph) + " " + map[string]string{"server": "server's "}[phase.Clock] + phase.Name + " " + units.Time(phase.Ms) + "  "
		if last := len(lines) - 1; layout.Width(lines[last])+layout.Width(entry) <= width+2 {
			lines[last] += entry
		} else {
			lines = append(lines, entry)
		}
	}
	return lines
}

func headers(r *probe.Report, width, height int) []string {
	lines := []string{layout.Rule("Headers", "", width)}
	list := func(arrow string, fields map[string]string) {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			lines = append(lines, theme.Faint.Paint(arrow+theme.Safe(clip(name, width))+": ")+theme.Safe(clip(fields[name], width)))
		}
	}
	list("< ", cmp.Or(r.Trace.Response, &probe.Response{}).Headers)
	list("> ", r.Trace.Header.Request.Headers)
	if len(lines) > height && height > 1 {
		lines = append(lines[:height-1], theme.Faint.Paint(fmt.Sprintf("  and %d more", len(lines)-height+1)))
	}
	return layout.Fill(lines, height)
}

func reads(s Scene, width, height int) []string {
	all := s.Report.Trace.Reads
	count := sort.Search(len(all), func(i int) bool { return all[i].At > s.Now })
	focus := count - 1
	if s.Focus() >= 0 {
		focus = s.Report.Event(s.Focus()).Read - 1
	}
	row := func(pointer, number, at, size, events string) string {
		return pointer + layout.AlignRight(number, 6) + layout.AlignRight(at, 10) + layout.AlignRight(size, 9) + layout.AlignRight(events, 9)
	}
	lines := []string{layout.Rule("Reads", theme.Faint.Paint(strconv.Itoa(count)), width), theme.Faint.Paint(row(" ", "#", "at", "size", "events"))}
	eventsBefore := func(read int) int {
		return sort.Search(s.Len(), func(i int) bool { return s.Report.Event(i).Read > read })
	}
	for i := window(count, focus, height-2); i < count && len(lines) < height; i++ {
		events := strconv.Itoa(eventsBefore(i+1) - eventsBefore(i))
		lines = append(lines, row(layout.Pointer(i == focus), strconv.Itoa(i+1), s.moment(all[i].At), units.Bytes(all[i].Size()), events))
	}
	return lines
}

func rawBytes(s Scene, width, height int) []string {
	if s.Focus() < 0 {
		return []string{layout.Rule("Event", "", width)}
	}
	event := s.Report.Event(s.Focus())
	raw := s.Report.Raw(event)
	heading := layout.Rule(fmt.Sprintf("Event %d", event.Seq), theme.Faint.Paint(format.List(append([]string{event.Kind, units.Bytes(len(raw))}, event.Labels()...)...)), width)
	raw = raw[:min(len(raw), max(0, width*height))]
	text := ansi.Hardwrap(theme.Safe(strings.ReplaceAll(raw, "\r", "␍")), max(width, 1), true)
	if strings.HasPrefix(raw, "\x00") {
		text = hex.Dump([]byte(raw))
	}
	return append([]string{heading}, strings.Split(text, "\n")...)
}
