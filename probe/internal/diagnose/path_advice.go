package diagnose

import (
	"slices"
	"strings"

	"tokbeat/probe/internal/hops"
)

// holdClues say how output was held, which can point to a hop that no header names. The zero value points to none.
type holdClues struct {
	times     []float64 // each of these may be how long the output was held
	bytes     int       // how much was held, if reaching that size may be what released it
	wholeBody bool
}

// A setting picks one kind of fix from a product's row in the table of hops.
type setting func(*hops.Product) string

func buffering(p *hops.Product) string   { return p.Buffering }
func compression(p *hops.Product) string { return p.Compression }
func timeouts(p *hops.Product) string    { return p.Timeouts }

const (
	vendorAdvice = "This is the vendor's own address, so there is no proxy of yours to set. " +
		"Try from another network in case yours inspects traffic, and then report it to the vendor with the request id."
	tryEachHop = "Repeat the request at each hop with tokbeat compare."
)

// holdAdvice says which settings stop the hops from holding output back.
func (p Path) holdAdvice(clues holdClues) string {
	if p.AtVendor {
		return vendorAdvice
	}
	settings, likely := []setting{buffering}, p.likelyProducts(clues)
	if p.Encoding != "" {
		settings, likely = []setting{compression, buffering}, []*hops.Product{hops.HAProxy, hops.Go}
	} else if p.VariesByEncoding {
		settings = append(settings, compression)
	}
	var sentences []string
	if hint, isKnown := knownTimer(clues.times...); isKnown {
		sentences = append(sentences, strings.ToUpper(hint[:1])+hint[1:])
		if clues.wholeBody {
			likely = nil // The timer ended so short a hold, so its size points to no product.
		}
	}
	sentences = append(sentences, p.settingsAdvice(likely, settings...))
	if p.ForbidsBuffering {
		sentences = append(sentences, "X-Accel-Buffering: no is on the reply, and whatever held it does not heed that.")
	}
	return strings.Join(append(sentences, tryEachHop), " ")
}

// timeoutAdvice says which time-outs to raise.
func (p Path) timeoutAdvice() string {
	if p.AtVendor {
		return vendorAdvice
	}
	advice := []string{p.settingsAdvice([]*hops.Product{hops.HAProxy, hops.Traefik, hops.Go}, timeouts)}
	// No header shows an ingress, so it may stand in front of any hop that they do show.
	return strings.Join(appendFixes(advice, "Behind ", hops.IngressNginx, []setting{timeouts}), " ")
}

// unlessVendor returns advice that is meant for whoever runs the server, or other advice if a vendor runs it.
func (p Path) unlessVendor(advice string) string {
	if p.AtVendor {
		return "If it happens again, give the vendor the time and the request id."
	}
	return advice
}

// knownTimer looks for a well-known timer that holds output for one of the times, and prefers the later ones.
// The hint names the timer and its fix, in a sentence that starts in lower case.
func knownTimer(times ...float64) (hint string, isKnown bool) {
	for _, held := range slices.Backward(times) {
		switch {
		case held >= minNagleDelay && held <= maxNagleDelay:
			return "about 40 ms is the hold of Nagle's algorithm, " +
				"so set TCP_NODELAY on the server and each proxy.", true
		case held >= minHAProxyDelay && held <= maxHAProxyDelay:
			return "about 200 ms is the default hold of HAProxy, which adds no header; " +
				"there, " + hops.HAProxy.Buffering + ".", true
		}
	}
	return "", false
}

// likelyProducts returns those that are known to hold output in the way that the clues show.
func (p Path) likelyProducts(clues holdClues) (likely []*hops.Product) {
	if clues.bytes >= minNginxBufferBytes && !p.ForbidsBuffering {
		likely = append(likely, hops.Nginx)
	}
	switch {
	case clues.wholeBody:
		return append(likely, hops.Traefik, hops.Go)
	case clues.bytes >= minNginxBufferBytes:
		return append(likely, hops.Go)
	case clues.bytes > 0:
		return []*hops.Product{hops.Python}
	}
	return nil
}

// settingsAdvice gives the settings of the hops that the headers show.
// If those have none, it gives the first of the settings for each likely product.
func (p Path) settingsAdvice(likely []*hops.Product, settings ...setting) string {
	var names, sentences []string
	for _, hop := range p.Hops {
		names = append(names, hop.Name)
		sentences = appendFixes(sentences, "In ", hop.Product, settings)
	}
	if len(sentences) == 0 {
		for _, product := range likely {
			sentences = appendFixes(sentences, "If it is ", product, settings[:1])
		}
	}
	opening := "No header names a hop, but one may be hidden."
	if len(names) > 0 {
		opening = "The headers show " + JoinWithAnd(names) + "."
		sentences = append(sentences, "Another hop may be hidden: HAProxy, Traefik and Go add no header.")
	}
	return strings.Join(slices.Insert(sentences, 0, opening), " ")
}

// appendFixes adds one sentence with a product's fixes, or none if the product has none of the settings.
func appendFixes(sentences []string, opening string, product *hops.Product, settings []setting) []string {
	var fixes []string
	for _, setting := range settings {
		if fix := setting(product); fix != "" {
			fixes = append(fixes, fix)
		}
	}
	if len(fixes) == 0 {
		return sentences
	}
	return append(sentences, opening+product.Name+", "+strings.Join(fixes, "; also ")+".")
}

// JoinWithAnd writes "a", "a and b" or "a, b and c".
func JoinWithAnd(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
