// Package export writes reports as Markdown, SVG, HTML and CSV.
package export

import (
	"embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

//go:embed templates
var templateFiles embed.FS

// colours are by class, for the pictures that cannot rely on style.css. It has the same ones.
var colours = map[string]string{
	"decode": "#2f87d9", "e2e": "#d6548f", "caveat": "#cc7009", "problem": "#e5484d",
	"strong": "#1f2328", "faint": "#6e7681",
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"time":            format.Time,
		"rate":            format.Rate,
		"bareRate":        format.BareRate,
		"totalRate":       format.TotalRate,
		"count":           format.Count,
		"number":          format.Number,
		"pause":           format.Pause,
		"list":            format.List,
		"caveats":         format.Caveats,
		"glyph":           format.VerdictGlyph,
		"streamNames":     format.StreamNames,
		"statistic":       statistic,
		"percentOf":       percentOf,
		"compact":         format.Compact,
		"ms":              units.Time,
		"decodeFormula":   func() string { return format.DecodeDefinition },
		"endToEndFormula": func() string { return format.EndToEndDefinition },
		"totalFormula":    func() string { return format.TotalDefinition },
		"colour":          func(class string) string { return colours[class] },
		"ordinal":         func(index int) int { return index + 1 },
		"percent":         func(share float64) string { return strconv.FormatFloat(share, 'f', 2, 64) + "%" },
		"px":              func(pixels float64) string { return strconv.FormatFloat(pixels, 'f', 1, 64) },
		"seconds":         func(ms float64) string { return strconv.FormatFloat(ms/1000, 'f', 3, 64) + "s" },
	}).ParseFS(templateFiles, "templates/*"))
})

// characterReplacer keeps tabs, which SafeLines would turn into spaces, and replaces the two characters that XML
// forbids and SafeLines allows.
var characterReplacer = strings.NewReplacer("\t", "&#9;", "\ufffe", "\ufffd", "\uffff", "\ufffd")

func writePage[T streamPage | collectionPage | loadPage | comparisonPage | slide](
	w io.Writer, name string, content T,
) error {
	var page strings.Builder
	if err := templates().ExecuteTemplate(&page, name, content); err != nil {
		return err
	}
	// The page may be printed to a terminal, and a template escapes only what a browser acts on.
	_, err := io.WriteString(w, theme.SafeLines(characterReplacer.Replace(page.String())))
	return err
}
