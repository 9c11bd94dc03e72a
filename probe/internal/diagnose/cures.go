package diagnose

import (
	"slices"
	"strings"

	"tokbeat/probe/internal/hops"
)

// A signature is how output was held, which can point to a hop that no header names. Its zero value points to none.
type signature struct {
	times     []float64 // each of which may be how long it was held
	bytes     int       // how much was held, if that may be what released it
	wholeBody bool
}

// A setting picks one of a product's cures.
type setting func(*hops.Product) string

func buffering(p *hops.Product) string   { return p.Buffering }
func compression(p *hops.Product) string { return p.Compression }
func timeouts(p *hops.Product) string    { return p.Timeouts }

const (
	vendorAdvice = "This is the vendor's own address, so there is no proxy of yours to set. " +
		"Try from another network in case yours inspects traffic, and then report it to the vendor with the request id."
	tryEachHop = "Repeat the request at each hop with tokbeat compare."
)

// cureForHolding says which settings let the output through.
func (p Path) cureForHolding(seen signature) string {
	if p.AtVendor {
		return vendorAdvice
	}
	settings, suspects := []setting{buffering}, p.suspects(seen)
	if p.Encoding != "" {
		settings, suspects = []setting{compression, buffering}, []*hops.Product{hops.HAProxy, hops.Go}
	} else if p.VariesByEncoding {
		settings = append(settings, compression)
	}
	var sentences []string
	for _, held := range seen.times {
		if hint := timerHint(held); hint != "" {
			sentences = []string{strings.ToUpper(hint[:1]) + hint[1:]}
		}
	}
	if sentences != nil && seen.wholeBody { // so short a hold ended by the timer, whatever its size
		suspects = nil
	}
	sentences = append(sentences, p.cures(suspects, settings...))
	if p.ForbidsBuffering {
		sentences = append(sentences, "X-Accel-Buffering: no is on the reply, and whatever held it does not heed that.")
	}
	return strings.Join(append(sentences, tryEachHop), " ")
}

// nextStep is advice for someone who runs the server, unless a vendor does.
func (p Path) nextStep(onOwnServer string) string {
	if p.AtVendor {
		return "If it happens again, give the vendor the time and the request id."
	}
	return onOwnServer
}

// cureForCutting says which time-outs to raise.
func (p Path) cureForCutting() string {
	if p.AtVendor {
		return vendorAdvice
	}
	return p.cures([]*hops.Product{hops.HAProxy, hops.Traefik, hops.Go}, timeouts)
}

// timerHint names the well-known timer that holds output for a time, or returns "".
func timerHint(held float64) string {
	switch {
	case held >= minNagleDelay && held <= maxNagleDelay:
		return "about 40 ms is the hold of Nagle's algorithm, so set TCP_NODELAY on the server and each proxy."
	case held >= minHAProxyDelay && held <= maxHAProxyDelay:
		return "about 200 ms is the default hold of HAProxy, which adds no header; there, " + hops.HAProxy.Buffering + "."
	}
	return ""
}

// suspects are the products known to hold output in a way.
func (p Path) suspects(seen signature) (suspects []*hops.Product) {
	if seen.bytes >= minNginxBufferBytes && !p.ForbidsBuffering {
		suspects = append(suspects, hops.Nginx)
	}
	switch {
	case seen.wholeBody:
		return append(suspects, hops.Traefik, hops.Go)
	case seen.bytes >= minNginxBufferBytes:
		return append(suspects, hops.Go)
	case seen.bytes > 0:
		return []*hops.Product{hops.Python}
	}
	return nil
}

// cures gives the settings of the hops that are seen. If they have none, it gives the first setting of each suspect.
func (p Path) cures(suspects []*hops.Product, settings ...setting) string {
	var names, sentences []string
	for _, hop := range p.Hops {
		names, sentences = append(names, hop.Name), appendCure(sentences, "In ", hop.Product, settings)
	}
	opening := "No header names a hop, but one may be hidden."
	if len(names) > 0 {
		opening = "The headers show " + list(names) + "."
	}
	if len(sentences) == 0 {
		for _, suspect := range suspects {
			sentences = appendCure(sentences, "If it is ", suspect, settings[:1])
		}
	}
	if len(names) > 0 {
		sentences = append(sentences, "Another hop may be hidden: HAProxy, Traefik and Go add no header.")
	}
	return strings.Join(slices.Insert(sentences, 0, opening), " ")
}

func appendCure(sentences []string, opening string, product *hops.Product, settings []setting) []string {
	var cures []string
	for _, setting := range settings {
		if cure := setting(product); cure != "" {
			cures = append(cures, cure)
		}
	}
	if len(cures) == 0 {
		return sentences
	}
	return append(sentences, opening+product.Name+", "+strings.Join(cures, "; also ")+".")
}

// list writes "a", "a and b" or "a, b and c".
func list(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
