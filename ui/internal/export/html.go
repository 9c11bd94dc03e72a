// Package export writes a report as HTML or CSV.
package export

import (
	_ "embed"
	"html/template"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/index"
	"tokbeat/ui/internal/scale"
	"tokbeat/ui/internal/theme"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"time": format.Time, "rate": format.Rate, "count": format.Count, "number": format.Number, "ms": units.Time,
		"bareRate": format.BareRate, "pause": format.Pause, "caveats": format.Caveats,
		"decodeFormula": format.DecodeFormula, "endToEndFormula": format.EndToEndFormula,
		"px": func(v float64) string { return strconv.FormatFloat(v, 'f', 1, 64) },
	}).Parse(pageSource))
})

// The drawing's measures, which page.html shares.
const (
	plotLeft, plotWidth = 90, 850
	gapFloor, gapHeight = 160, 80
	barWidth, rowHeight = 330, 22
)

type page struct {
	*probe.Report
	Title               string
	Particulars, Clocks format.Facts
	Marks, Bars         []shape
	Ticks, Flags        []shape
	TopGap              float64
	Buckets             []bucket
	HistogramHeight     int
}

// A shape is one thing on the timeline.
type shape struct {
	X, Y, Height float64
	Class, Text  string
}

type bucket struct {
	Name               string
	Y                  int
	PerToken, PerChunk float64
}

// HTML writes one page that needs no network and runs no script.
func HTML(w io.Writer, name string, r *probe.Report) error {
	p := page{Report: r, Title: format.Title(name, r), Particulars: format.StreamFacts(r), Clocks: format.TimeFacts(r), TopGap: max(r.Gaps.Max, 2.5*r.Gaps.P50)}
	p.drawTimeline()
	if edges := scale.NewBuckets(10, r.ITL, r.Gaps); edges != nil {
		perToken, perChunk := edges.Shares(r.ITL), edges.Shares(r.Gaps)
		length := func(share float64) float64 { return math.Ceil(share * barWidth) }
		for i := range perToken {
			p.Buckets = append(p.Buckets, bucket{edges.Name(i), (i + 1) * rowHeight, length(perToken[i]), length(perChunk[i])})
		}
	}
	p.HistogramHeight = (len(p.Buckets) + 1) * rowHeight
	var html strings.Builder
	if err := pageTemplate().Execute(&html, p); err != nil {
		return err
	}
	// The page may be printed to a terminal, and a template escapes only what a browser acts on.
	_, err := io.WriteString(w, theme.SafeLines(strings.ReplaceAll(html.String(), "\t", "&#9;")))
	return err
}

// drawTimeline keeps one mark of each class for each pixel, so that the page stays small for any stream.
func (p *page) drawTimeline() {
	digest := index.New(p.Report)
	end := max(units.Ms(digest.End()), 1e-3)
	x := func(ms float64) float64 { return plotLeft + math.Round(ms/end*plotWidth) }
	drawn, gaps := map[shape]bool{}, make([]float64, plotLeft+plotWidth+1)
	for i := range p.Counts.Events {
		event := p.Event(i)
		mark := shape{X: x(units.Ms(digest.At(i))), Y: 40, Class: markClass(event)}
		if event.Kind == probe.KindReasoning {
			mark.Y = 10
		}
		if !drawn[mark] {
			drawn[mark], mark.Text = true, "#"+strconv.Itoa(event.Seq)+" "+event.Kind
			p.Marks = append(p.Marks, mark)
		}
		gaps[int(mark.X)] = max(gaps[int(mark.X)], units.Ms(event.Gap))
	}
	for at, gap := range gaps {
		if height := max(1, gap/p.TopGap*gapHeight); gap > 0 {
			p.Bars = append(p.Bars, shape{X: float64(at), Y: gapFloor - height, Height: height, Text: units.Time(gap)})
		}
	}
	for n, step := 0.0, scale.RoundStep(end/9); n*step <= end && p.Timed(); n++ {
		p.Ticks = append(p.Ticks, shape{X: x(n * step), Text: units.Time(n * step)})
	}
	for _, finding := range p.Findings {
		for _, moment := range finding.Moments {
			if finding.IsProblem() && p.Timed() {
				p.Flags = append(p.Flags, shape{X: x(moment), Text: finding.ID})
			}
		}
	}
}

func markClass(e probe.Event) string {
	switch {
	case e.IsEmptyReasoning:
		return "empty"
	case e.IsMultiToken():
		return "multi"
	case e.IsOutput() && e.Kind == probe.KindReasoning:
		return "reasoning"
	case e.IsOutput():
		return "answer"
	case e.Kind == probe.KindError || e.Kind == probe.KindMalformed:
		return "fault"
	}
	return "other"
}
