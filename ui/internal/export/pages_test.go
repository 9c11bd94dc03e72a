package export

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"tokbeat/probe"
)

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var page strings.Builder
	if err := write(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func pageOf(t *testing.T, r *probe.Report) string {
	t.Helper()
	return written(t, func(w io.Writer) error { return HTML(w, "name", r) })
}

func TestNoPageRunsAScriptOrFetchesAnything(t *testing.T) {
	const attack = `"></title></style></svg></p><script>a</script><img src=x onerror=a><a href=x>` + "\x1b\x00\uffff"
	trace := troubledTrace(attack)
	r := probe.Inspect(trace).Report()
	for kind, write := range map[string]func(io.Writer) error{
		"stream":     func(w io.Writer) error { return HTML(w, attack, r) },
		"slide":      func(w io.Writer) error { return SVG(w, attack, r) },
		"comparison": func(w io.Writer) error { return ComparisonHTML(w, comparisonOf(r, r), [2]string{attack, "b"}) },
		"collection": func(w io.Writer) error { return CollectionHTML(w, collectionOf(t, attack, trace, trace)) },
		"load":       func(w io.Writer) error { return LoadHTML(w, attack, sweepWith(t, attack)) },
	} {
		page := written(t, write)
		// html/template writes ZgotmplZ in place of a value that it cannot escape where it stands.
		forbidden := regexp.MustCompile(`ZgotmplZ|url\(|@import|\x1b`)
		if !strings.Contains(page, "&lt;script&gt;") || forbidden.MatchString(page) {
			t.Errorf("the %s is\n%s", kind, page)
		}
		document, _ := html.Parse(strings.NewReader(page))
		for node := range document.Descendants() {
			isActive := func(a html.Attribute) bool { return a.Key == "src" || a.Key == "href" || a.Key == "onerror" }
			if node.Type == html.ElementNode && (node.Data == "script" || slices.ContainsFunc(node.Attr, isActive)) {
				t.Errorf("the %s has <%s %v>", kind, node.Data, node.Attr)
			}
		}
		for decoder := xml.NewDecoder(strings.NewReader(page)); kind == "slide"; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("the slide is not XML: %v", err)
			}
		}
	}
}

func TestEachPieceOfTheReplyComesAtItsOwnTime(t *testing.T) {
	const want = `<span style="--at:0.800s">a</span><span style="--at:0.825s">aa</span>` +
		`<span style="--at:2.500s">a</span>`
	checkHas(t, pageOf(t, reportOf("a", 800, 825, 825.2, 2500)), want, `id="play" checked`, "--end: 2.500s")
	checkHas(t, pageOf(t, reportOf("a", 800, 30_001)), `id="whole" checked`)
}

func TestAPageIsStillPastItsLimitAndKeepsItsText(t *testing.T) {
	times := make([]float64, 5001)
	for i := range times {
		times[i] = float64(i)
	}
	if pieces := strings.Count(pageOf(t, reportOf("a", times[:5000]...)), "--at:"); pieces != 5000 {
		t.Errorf("at the limit there are %d pieces", pieces)
	}
	page := pageOf(t, reportOf("a", times...))
	if checkHas(t, page, "in 5001 pieces", strings.Repeat("a", 5001)); strings.Contains(page, "--at:") {
		t.Error("past the limit it plays")
	}
}

func TestBothSidesPlayFromTheirFirstChunksIfARequestHasNoTime(t *testing.T) {
	log := reportOf("b", 0, 415).Trace
	log.Header.Origin = probe.OriginUnknown
	c := comparisonOf(reportOf("a", 5000, 5830), probe.Inspect(log).Report())
	page := written(t, func(w io.Writer) error { return ComparisonHTML(w, c, [2]string{"a", "b"}) })
	checkHas(t, page, `--at:0.000s">a`, `--at:0.830s">a`, `--at:0.000s">b`, `--at:0.415s">b`, "--end: 0.830s")
	var pixels []float64 // A pixel is a millisecond.
	for _, drawing := range newTimelines(c.Alignment.Zeros, c.A, c.B) {
		pixels = append(pixels, drawing.Events[0].X-plotLeft, drawing.Events[1].X-plotLeft)
	}
	if !slices.Equal(pixels, []float64{0, 830, 0, 415}) {
		t.Errorf("the events are at %v", pixels)
	}
}

func TestTheSlopesOfTheSlideAreTheRatesOnItsAxes(t *testing.T) {
	c := newChart(probe.Inspect(demoTrace(t, "worked-example")).Report(), 500)
	if c.XTicks[2].Text != "1" || c.YTicks[1].Text != "20" {
		t.Fatalf("the ticks are %v and %v", c.XTicks, c.YTicks)
	}
	perSecond, perToken := c.XTicks[2].X-c.XTicks[0].X, (c.YTicks[1].Y-c.YTicks[0].Y)/20
	for i, want := range []float64{81 / 2.8, 40} {
		line := c.Lines[i]
		tokens, seconds := (line.To.Y-line.From.Y)/perToken, (line.To.X-line.From.X)/perSecond
		if got := tokens / seconds; math.Abs(got-want) > 1e-6 {
			t.Errorf("%s has the slope %v", line.Label.Text, got)
		}
	}
	if c.Lines[0].Label.overlaps(c.Lines[1].Label.box) || c.Bands[0].Label.overlaps(c.Bands[1].Label.box) {
		t.Errorf("labels overlap in %+v", c)
	}
}
