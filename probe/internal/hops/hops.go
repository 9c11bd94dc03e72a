// Package hops knows the proxies, gateways and relays that may stand between a model and its client:
// how each shows itself in a response's headers, and which of its settings hold or cut a stream.
package hops

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A Hop is a product that a response has shown, and the first header that showed it.
type Hop struct {
	*Product
	Header string
}

// namingHeaders hold products' names, and often host names beside them.
var namingHeaders = []string{"server", "via", "x-powered-by"}

// Seen lists each product that a response's headers or its request's URL show, once.
// The headers' names must be in lower case.
func Seen(address string, headers map[string]string) (seen []Hop) {
	add := func(product *Product, header string) {
		if product != nil && !slices.ContainsFunc(seen, func(hop Hop) bool { return hop.Product == product }) {
			seen = append(seen, Hop{product, header})
		}
	}
	for _, header := range namingHeaders {
		for _, product := range namedIn(header, headers[header]) {
			add(product, header)
		}
	}
	for _, header := range slices.Sorted(maps.Keys(headers)) {
		add(ownerOf(header), header)
	}
	host := hostOf(address)
	for _, product := range products {
		if product.host != "" && strings.HasSuffix(host, product.host) {
			add(product, "host")
		}
	}
	return seen
}

// word splits "istio-envoy" and "nginx/1.22", and keeps "next.js" and "abc.cloudfront.net" whole.
var word = regexp.MustCompile(`[a-z0-9.]+`)

// namedIn returns the products in the value of one of namingHeaders.
func namedIn(header, value string) (named []*Product) {
	for entry := range strings.SplitSeq(strings.ToLower(value), ",") {
		if strings.Contains(entry, "apache-coyote") { // This is Tomcat, which has none of httpd's settings.
			continue
		}
		before, words := len(named), "-"+strings.Join(word.FindAllString(entry, -1), "-")+"-"
		for _, product := range products {
			if slices.ContainsFunc(product.words, func(w string) bool { return strings.Contains(words, "-"+w+"-") }) {
				named = append(named, product)
			}
		}
		if header == "via" && len(named) == before && strings.TrimSpace(entry) != "" {
			named = append(named, unnamed)
		}
	}
	return named
}

// ownerOf returns the product that alone sends a header, or nil.
func ownerOf(header string) *Product {
	for _, product := range products {
		for _, own := range product.headers {
			if header == own || strings.HasSuffix(own, "-") && strings.HasPrefix(header, own) {
				return product
			}
		}
	}
	return nil
}

// Anonymous returns headers that show the same hops as the given ones, and hold nothing but products' names.
func Anonymous(headers map[string]string) map[string]string {
	anonymous := map[string]string{}
	for header, value := range headers {
		var names []string
		if product := ownerOf(header); product != nil {
			names = append(names, product.Name)
		} else if slices.Contains(namingHeaders, header) {
			for _, product := range slices.Compact(namedIn(header, value)) {
				names = append(names, product.words[0])
			}
		}
		if len(names) > 0 {
			anonymous[header] = strings.Join(names, ", ")
		}
	}
	return anonymous
}

var bedrockHost = regexp.MustCompile(`^bedrock-runtime(-fips)?\.[a-z0-9-]+\.amazonaws\.com$`)

// IsVendor reports whether a URL is a hosted vendor's own address, where the user runs none of the hops.
func IsVendor(address string) bool {
	host := hostOf(address)
	return bedrockHost.MatchString(host) || slices.ContainsFunc(vendorHosts, func(suffix string) bool {
		front, found := strings.CutSuffix(host, suffix)
		// Vertex puts its region in front with a hyphen.
		return found && (front == "" || strings.HasSuffix(front, ".") || strings.HasSuffix(suffix, ".googleapis.com"))
	})
}

// hostOf returns "" for an address that cannot be parsed.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}
