package export

import (
	"math"

	"tokbeat/probe"
	"tokbeat/ui/internal/scale"
)

// Sizes in the histogram, in pixels.
const longestBar, bucketHeight = 330, 22

// A histogram is the drawing of the times per token beside the times per chunk.
type histogram struct {
	Rows    []histogramRow
	Height  int
	IsAlike bool // the times per chunk would draw the same bars, and so are left out
}

type histogramRow struct {
	Name               string
	Y                  int
	PerToken, PerChunk float64 // the lengths of the bars
}

func newHistogram(r *probe.Report) histogram {
	const maxBuckets = 10
	buckets := scale.NewBuckets(maxBuckets, r.ITL, r.Gaps)
	perToken, perChunk := buckets.Shares(r.ITL), buckets.Shares(r.Gaps)
	length := func(share float64) float64 { return math.Ceil(share * longestBar) } // so that one sample shows

	h := histogram{Height: bucketHeight, IsAlike: scale.Alike(r.ITL, r.Gaps)} // The first row names the series.
	for i := range buckets.Count() {
		row := histogramRow{buckets.Name(i), h.Height, length(perToken[i]), length(perChunk[i])}
		h.Rows = append(h.Rows, row)
		h.Height += bucketHeight
	}
	return h
}
