package panel

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

var channelInks = [index.ChannelCount]theme.Ink{
	index.ReasoningChannel: theme.Reasoning, index.ToolChannel: theme.Decode, index.AnswerChannel: theme.Answer,
}

// channels lists those that have a lane, which are the ones with something to show. There is always one.
func (s Scene) channels() (channels []index.Channel) {
	whole := s.Whole()
	hasMore := [index.ChannelCount]bool{
		index.ReasoningChannel: whole.Has(index.EmptyReasoning),
		index.ToolChannel:      len(s.Calls()) > 0,
	}
	for channel := range index.ChannelCount {
		isOnlyOne := channel == index.AnswerChannel && len(channels) == 0
		if whole.Chunks[channel] > 0 || hasMore[channel] || isOnlyOne {
			channels = append(channels, channel)
		}
	}
	return channels
}

// A laneMark is a glyph that a lane may have, with its words for the legend.
type laneMark struct {
	glyph   rune
	ink     theme.Ink
	meaning string
}

var (
	multiTokenMark = laneMark{'█', theme.Multi, "multi-token"}
	emptyMark      = laneMark{'○', theme.Reasoning, "empty reasoning"}
	faultMark      = laneMark{'✗', theme.Bad, "error"}
	otherEventMark = laneMark{'╷', theme.Faint, "no text"}
	waitingMark    = laneMark{'·', theme.Faint, "waiting"}
	untimedMark    = laneMark{'?', theme.Faint, "untimed"}
)

// densityGlyphs stand for more and more chunks in one column. The last is for a burst.
var densityGlyphs = [...]rune{'│', '░', '▒', '▓'}

// A density has the least number of chunks for each of densityGlyphs. A glyph is unused if the next has the same.
type density [len(densityGlyphs)]int

// meanChunks is the mean of the columns from the first chunk to the last, or 0 if there is no chunk.
func meanChunks(columns []timeColumn) float64 {
	total, first, last := 0, 0, 0
	for i, column := range columns {
		if chunks := column.AllChunks(); chunks > 0 {
			if total == 0 {
				first = i
			}
			total, last = total+chunks, i
		}
	}
	return float64(total) / float64(last-first+1)
}

// densityOf sets the shades by the mean of a timeline's columns, so that at any zoom a thin part and a burst both
// differ from the usual pace. Of several timelines the thinnest decides, since a burst raises its own timeline's mean.
func densityOf(timelines ...[]timeColumn) density {
	const leastBurst = 9
	thinnest := 0.0
	for _, columns := range timelines {
		if own := meanChunks(columns); own > 0 && (thinnest == 0 || own < thinnest) {
			thinnest = own
		}
	}
	mean := int(thinnest)
	leastShaded := 2
	if mean < 2 { // an even stream then has now one chunk in a column and now two, and must not look uneven for it
		leastShaded = 3
	}
	return density{1, leastShaded, max(leastShaded, mean/2), max(leastBurst, 2*mean+1)}
}

func (d density) glyph(chunks int) (glyph rune) {
	for level, least := range d {
		if chunks >= least {
			glyph = densityGlyphs[level]
		}
	}
	return glyph
}

// legend names the glyphs that are in use, with the number of chunks for which each stands.
func (d density) legend(isUsed func(rune) bool) string {
	var entries []string
	for level, glyph := range densityGlyphs {
		count := fmt.Sprint(d[level])
		if level == len(d)-1 {
			count += "+"
		} else if most := d[level+1] - 1; most > d[level] {
			count += fmt.Sprint("–", most)
		}
		if isUsed(glyph) {
			entries = append(entries, legendEntry(glyph, theme.Answer, count))
		}
	}
	if len(entries) == 0 {
		return ""
	}
	return strings.Join(entries, "  ") + " chunks"
}

// mark is what a channel's lane shows in a column. Its glyph is 0 if there is nothing.
func (d density) mark(column timeColumn, channel index.Channel) laneMark {
	const multiTokenShare = 4 // one chunk in so many; in a long stream nearly every column has some multi-token chunk
	chunks, multiToken := int(column.Chunks[channel]), int(column.MultiTokenChunks[channel])
	switch isBurst := chunks >= d[len(d)-1]; {
	case multiToken > 0 && multiToken*multiTokenShare >= chunks && !isBurst:
		return multiTokenMark
	case channel == index.ReasoningChannel && column.Has(index.EmptyReasoning) && chunks < multiTokenShare:
		return emptyMark
	}
	return laneMark{glyph: d.glyph(chunks), ink: channelInks[channel]}
}

// chunkLanes draws a lane for each channel. The last lane also has the wait and the events that belong to no channel.
// ntcharts has nothing that shows kinds of event by their glyphs.
func (s Scene) chunkLanes(axis timeAxis, columns []timeColumn, shades density) (tracks []track) {
	channels := s.channels()
	lanes := newStrips(axis.columns, len(channels))
	for i, channel := range channels {
		for at, column := range columns {
			mark := shades.mark(column, channel)
			if mark.glyph != 0 && s.Report.Event(column.to-1).IsUntimed {
				mark = untimedMark
			}
			if i == len(channels)-1 {
				mark = s.withOtherEvents(mark, column)
			}
			if mark.glyph != 0 {
				lanes[i].set(at, mark.glyph, dimmedUnless(column.isPlayed, mark.ink))
			}
		}
	}
	if s.showsBreak() {
		lanes[len(lanes)-1].set(axis.column(s.End()), faultMark.glyph, faultMark.ink)
	}
	for i, channel := range channels {
		if channel == index.ToolChannel {
			s.nameToolCalls(lanes[i], axis)
		}
		tracks = append(tracks, track{channelInks[channel], channel.String(), lanes[i]})
	}
	return tracks
}

// laneLegend explains the glyphs that are in some lanes.
func laneLegend(shades density, lanes []track) (legend []string) {
	isUsed := func(glyph rune) bool {
		return slices.ContainsFunc(lanes, func(lane track) bool { return slices.Contains(lane.cells.glyphs, glyph) })
	}
	if entry := shades.legend(isUsed); entry != "" {
		legend = append(legend, entry)
	}
	for _, mark := range []laneMark{multiTokenMark, emptyMark, faultMark, untimedMark, waitingMark, otherEventMark} {
		if isUsed(mark.glyph) {
			legend = append(legend, legendEntry(mark.glyph, mark.ink, mark.meaning))
		}
	}
	return legend
}

func (s Scene) withOtherEvents(mark laneMark, column timeColumn) laneMark {
	switch {
	case column.Has(index.Fault):
		return faultMark
	case column.AllChunks() > 0:
		return mark
	case column.Has(index.Other):
		return otherEventMark
	case column.to <= s.FirstOutput() && mark.glyph == 0 && s.Report.Timed():
		return waitingMark
	}
	return mark
}

// nameToolCalls writes the names of the calls beside their chunks or, where there is no room, over them.
// Calls that share a column share a label.
func (s Scene) nameToolCalls(lane strip, axis timeAxis) {
	const maxNameWidth = 28
	type run struct {
		first, last int // columns
		names       []string
		isPlayed    bool
	}
	var runs []run
	shown := s.Shown()
	for _, call := range s.Calls() {
		first, last := axis.column(s.At(call.First)), axis.column(s.At(min(call.Last, max(shown-1, 0))))
		if call.First >= shown || last < 0 || first >= axis.columns {
			continue
		}
		if len(runs) == 0 || first > runs[len(runs)-1].last {
			runs = append(runs, run{first: max(first, 0), isPlayed: s.At(call.First) <= s.Now})
		}
		latest := &runs[len(runs)-1]
		latest.last, latest.names = max(latest.last, min(last, axis.columns-1)), append(latest.names, call.Name)
	}
	for _, run := range runs {
		name, ink := listNames(run.names, maxNameWidth), dimmedUnless(run.isPlayed, channelInks[index.ToolChannel])
		if !lane.writeBeside(run.first, run.last, name, ink) && run.last-run.first > 2 {
			lane.write(run.first+1, layout.Cut(name, run.last-run.first-1), ink)
		}
	}
}
