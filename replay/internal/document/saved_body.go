package document

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"tokbeat/probe"
)

// binaryPrefix marks a string that holds bytes in base64. Datadog's recorder writes it, as appendJSON does.
const binaryPrefix = "base64:"

// wrapperFields hold a body, a chunk or a header's value, in an object that says how it was saved or is to be matched.
var wrapperFields = []string{"string", "base64_string", "__data__", "equalTo", "equalToJson", "0.equalToJson"}

// textOf returns the bytes that a saved value stands for. For an object or a list, that is its JSON.
func textOf(value gjson.Result) string {
	for _, name := range wrapperFields {
		if value.Type == gjson.JSON && value.Get(name).Exists() {
			value = value.Get(name)
		}
	}
	if encoded, isBinary := strings.CutPrefix(value.Str, binaryPrefix); isBinary {
		return decodePieces(encoded, base64.StdEncoding.DecodeString)
	} else if value.Type == gjson.JSON {
		return string(pretty.Ugly([]byte(value.Raw)))
	}
	return value.String()
}

// headersOf takes an object with one value or a list for each name, a list of pairs, or names and values in turn.
func headersOf(saved gjson.Result) map[string]string {
	headers, pendingName := map[string]string{}, ""
	for key, value := range saved.ForEach {
		switch {
		case saved.IsObject():
			for _, one := range value.Array() {
				addHeader(headers, key.Str, textOf(one))
			}
		case value.IsObject():
			addHeader(headers, objectOf(value).get("name", "key").Str, textOf(objectOf(value)["value"]))
		case value.IsArray():
			addHeader(headers, textOf(value.Get("0")), textOf(value.Get("1")))
		case pendingName == "":
			pendingName = value.Str
		default:
			addHeader(headers, pendingName, textOf(value))
			pendingName = ""
		}
	}
	return headers
}

// bodyOf takes a body that was saved whole, or as a list of chunks, lines or events.
func bodyOf(saved gjson.Result) string {
	var pieces []string
	for _, piece := range saved.Array() {
		pieces = append(pieces, pieceOf(piece, saved.IsArray()))
	}
	body := strings.Join(pieces, "")
	if decode := decoderFor(body); decode != nil {
		for i := range pieces {
			pieces[i] = decodePieces(pieces[i], decode)
		}
		return strings.Join(pieces, "")
	}
	endsLine := func(piece string) bool { return strings.HasSuffix(piece, "\n") }
	hasObjects := saved.IsArray() && saved.Get("0").IsObject()
	switch {
	case len(pieces) == 0 || !utf8.ValidString(body) || slices.ContainsFunc(pieces, endsLine):
		return body
	case !hasObjects && (len(pieces) == 1 || isJSON(body)):
		return body
	case isJSON(pieces[0]) && probe.IsKnownMessage(pieces[0]): // The events have lost their framing.
		return "data: " + strings.Join(pieces, "\n\ndata: ") + "\n\n"
	case hasObjects && isJSON(pieces[0]):
		return textOf(saved)
	}
	return strings.Join(pieces, "\n") + "\n"
}

// pieceOf looks into an element of a list, if it is an object that has a chunk or an event among other fields.
func pieceOf(piece gjson.Result, isElement bool) string {
	if inner := objectOf(piece).get("data", "chunk", "text", "body"); isElement && inner.Exists() &&
		!piece.Get("type").Exists() && !probe.IsKnownMessage(piece.Raw) {
		piece = inner
	}
	return textOf(piece)
}

// decoderFor returns nil unless a body is in hex or base64. No stream and no JSON has only their characters.
func decoderFor(body string) func(string) ([]byte, error) {
	const (
		shortest  = 32 // An error's text may be one word.
		hexDigits = "0123456789abcdefABCDEF"
		alphabet  = hexDigits + "ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ+/=\r\n"
	)
	switch {
	case len(body) < shortest || strings.Trim(body, alphabet) != "":
		return nil
	case strings.Trim(body, hexDigits) == "":
		return hex.DecodeString
	}
	return base64.StdEncoding.DecodeString
}

// isStreamBody reports whether a value holds several events.
func isStreamBody(saved gjson.Result) bool {
	body := bodyOf(saved)
	return startsStream(body) && strings.Count(body, "}") > 1 && strings.Contains(strings.TrimSpace(body), "\n")
}
