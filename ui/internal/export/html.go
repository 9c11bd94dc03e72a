// Package export writes a report as HTML or CSV.
package export

import (
	_ "embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

//go:embed page.html
var pageSource string

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"time":            format.Time,
		"rate":            format.Rate,
		"bareRate":        format.BareRate,
		"count":           format.Count,
		"number":          format.Number,
		"pause":           format.Pause,
		"callTime":        format.CallTime,
		"list":            format.List,
		"caveats":         format.Caveats,
		"decodeFormula":   format.DecodeFormula,
		"endToEndFormula": format.EndToEndFormula,
		"ms":              units.Time,
		"ordinal":         func(index int) int { return index + 1 },
		"px":              func(pixels float64) string { return strconv.FormatFloat(pixels, 'f', 1, 64) },
	}).Parse(pageSource))
})

// A page is what page.html shows.
type page struct {
	*probe.Report
	Title                  string
	StreamFacts, TimeFacts format.Facts
	MarkFacts              format.Facts
	Timeline               timeline
	Histogram              histogram
}

// HTML writes one page that needs no network and runs no script.
func HTML(w io.Writer, name string, r *probe.Report) error {
	content := page{
		Report:      r,
		Title:       format.Title(name, r),
		StreamFacts: format.StreamFacts(r),
		TimeFacts:   append(format.TimeFacts(r), format.WaitFact(r)),
		MarkFacts:   format.MarkFacts(r),
		Timeline:    newTimeline(r),
		Histogram:   newHistogram(r),
	}
	var html strings.Builder
	if err := pageTemplate().Execute(&html, content); err != nil {
		return err
	}
	// The page may be printed to a terminal, and a template escapes only what a browser acts on.
	_, err := io.WriteString(w, theme.SafeLines(strings.ReplaceAll(html.String(), "\t", "&#9;")))
	return err
}
