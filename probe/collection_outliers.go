package probe

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

// What makes one stream's TTFT an outlier among its peers.
const (
	// fewestPeers is the number of other streams that it takes to say what is usual.
	fewestPeers = 3
	// outlierFactor is how many times the peers' median the TTFT must be.
	outlierFactor = 3
	// outlierExcess is how many milliseconds longer it must be, so that a wait which nobody feels is no finding.
	outlierExcess = 500
	// outlierSpreads is how many interquartile ranges above the upper quartile it must be, which is Tukey's "far out".
	// Where waits vary widely, as under load, a long one is then not singled out.
	outlierSpreads = 3
)

// Prompts are put in classes of length, four to each doubling. Peers are at most two classes apart, which is a factor
// of 1.4 to 1.7.
const (
	classesPerDoubling, peerClasses = 4, 2
	// baseTokens is added to every length, because all short prompts take about as long to read.
	baseTokens = 500
	// bytesPerToken converts the size of a request whose tokens the server did not count.
	bytesPerToken = 4
)

// explainsWait reports whether a finding means that TTFT measures more than the wait for the model to begin.
func explainsWait(id string) bool {
	return id == diagnose.Buffered || id == diagnose.ServerTool || id == diagnose.HiddenReasoning
}

// A peerClass is the streams of one model with prompts of about one length.
type peerClass struct {
	model  string
	length int
}

// classOf returns false for a stream that cannot be set against others.
func classOf(row Row) (_ peerClass, isComparable bool) {
	tokens := row.Input.Value
	if !row.Input.Known {
		tokens = float64(row.requestBytes) / bytesPerToken
	}
	isExplained := row.Continues != nil || slices.ContainsFunc(row.FindingIDs, explainsWait)
	if tokens <= 0 || row.Model == "" || !row.TTFT.Known || isExplained {
		return peerClass{}, false
	}
	return peerClass{row.Model, int(classesPerDoubling * math.Log2(tokens+baseTokens))}, true
}

// A peerGroup is the streams that one is set against, and that one itself.
type peerGroup struct {
	waits  []float64
	cached int            // how many had most of their prompt from a cache
	hosts  map[string]int // how many went to each
}

func (g *peerGroup) add(row Row) {
	g.waits = append(g.waits, row.TTFT.Value)
	if g.hosts[row.host]++; isMostlyCached(row) {
		g.cached++
	}
}

func isMostlyCached(row Row) bool { return row.Input.Known && 2*row.Cached.Value > row.Input.Value }

// findTTFTOutliers gives a finding for each stream that waited far longer than its peers, the longest wait first.
func findTTFTOutliers(rows []Row) (findings []CollectionFinding) {
	members := map[peerClass][]int{}
	for i, row := range rows {
		if class, isComparable := classOf(row); isComparable {
			members[class] = append(members[class], i)
		}
	}
	for class, own := range members {
		peers := peerGroup{hosts: map[string]int{}}
		for length := class.length - peerClasses; length <= class.length+peerClasses; length++ {
			for _, i := range members[peerClass{class.model, length}] {
				peers.add(rows[i])
			}
		}
		stats.Sort(peers.waits)
		for _, i := range own {
			if median, isOutlier := judgeWait(rows[i].TTFT.Value, peers.waits); isOutlier {
				findings = append(findings, describeOutlier(rows, i, median, peers))
			}
		}
	}
	slices.SortFunc(findings, func(a, b CollectionFinding) int {
		return cmp.Or(cmp.Compare(rows[b.rows[0]].TTFT.Value, rows[a.rows[0]].TTFT.Value), a.rows[0]-b.rows[0])
	})
	return findings
}

// judgeWait sets one of some sorted waits against the others, and returns the median of those.
func judgeWait(wait float64, sorted []float64) (median float64, isOutlier bool) {
	if len(sorted) <= fewestPeers {
		return 0, false
	}
	own, _ := slices.BinarySearch(sorted, wait)
	peer := func(rank int) float64 { // This passes over the stream's own wait, without a copy of thousands of others.
		if rank >= own {
			rank++
		}
		return sorted[min(rank, len(sorted)-1)]
	}
	quantile := func(p float64) float64 {
		rank, fraction := math.Modf(p * float64(len(sorted)-2))
		return stats.Quantile([]float64{peer(int(rank)), peer(int(rank) + 1)}, fraction)
	}
	lower, median, upper := quantile(0.25), quantile(0.5), quantile(0.75)
	return median, wait >= max(outlierFactor*median, median+outlierExcess, upper+outlierSpreads*(upper-lower))
}

func describeOutlier(rows []Row, index int, median float64, group peerGroup) CollectionFinding {
	row, name, peers := rows[index], listStreams(rows, []int{index}), len(group.waits)-1
	wait, prompt := units.Time(row.TTFT.Value), "a request of "+units.Bytes(row.requestBytes)
	if row.Input.Known {
		prompt = fmt.Sprintf("%.0f input tokens", row.Input.Value)
	}
	if row.Cached.Known {
		prompt += fmt.Sprintf(", %.0f of them cached", row.Cached.Value)
	}
	f := CollectionFinding{
		ID: TTFTOutlier, rows: []int{index},
		Summary: fmt.Sprintf("%s waited %s for its first token, where like requests wait %s.",
			name, wait, units.Time(median)),
		Evidence: fmt.Sprintf("%s had a TTFT of %s with %s. "+
			"The %d others to %s with a prompt of like length have a median of %s.",
			name, wait, prompt, peers, row.Model, units.Time(median)),
		Advice: "The prompt's length does not explain it. Look for a queue, a model that had to load, " +
			"a cold prompt cache or a retry in a gateway. " +
			"Open the stream for the parts of its wait and its request id.",
	}
	switch {
	case row.Cached.Known && !isMostlyCached(row) && 2*group.cached > peers:
		f.Evidence += fmt.Sprintf(" %d of them had most of their prompt cached.", group.cached)
		f.Advice = "Its prompt cache was most likely cold: a first call, an entry that had expired, or another replica."
	case row.host != "" && 2*(group.hosts[row.host]-1) < peers-group.hosts[""]:
		f.Evidence += " It went to " + row.host + ", and most of them did not."
		f.Advice = "The host may be the difference. Send one request to both with tokbeat compare."
	}
	return f
}
