package format

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/requestpart"
)

// Traits are the things in which two streams may differ, and by which each can be titled. Any may be empty.
type Traits struct {
	Reasoning            string // "on", "off" or "default"
	Effort, Temperature  string
	Counts               string // how tokens were to be counted, as a label
	Encoding             string // from EncodingTrait
	TokenLimit           string // from TokenLimitTrait
	Address              string // from AddressTrait
	Provider, Model      string
	Hops                 string
	Note, System, Prompt string
	Headers              []string // as "Name: value"
}

// EncodingTrait words a request's Accept-Encoding.
func EncodingTrait(acceptEncoding string) string {
	switch acceptEncoding {
	case client.BrowserEncodings:
		return "as a browser"
	case "identity":
		return "uncompressed"
	}
	return prefixed("accepts ", acceptEncoding)
}

// TokenLimitTrait words a limit on a reply's length, which is 0 if there is none.
func TokenLimitTrait(limit int) string {
	if limit <= 0 {
		return "no token limit"
	}
	return fmt.Sprintf("max %d tokens", limit)
}

// AddressTrait is the host and the path of a URL. It leaves out the user and the parameters, which may be credentials.
func AddressTrait(url string) string {
	address, err := client.ParseURL(url)
	if err != nil {
		return ""
	}
	return address.Host + strings.TrimRight(address.Path, "/")
}

// TraitsOf takes a stream's traits from its request and its response. It leaves out the prompts, which may hold a key
// that was pasted into them.
func TraitsOf(r *probe.Report) Traits {
	const longestNote = 40 // A longer one describes the stream, and was not written to name it.
	var cleaned probe.Collector
	probe.WithoutCredentials(&cleaned).Begin(probe.Header{Request: r.Trace.Header.Request, Note: r.Request.Note})
	request := cleaned.Trace.Header.Request
	t := Traits{
		Model:    cmp.Or(request.Model, r.Request.Model),
		Encoding: EncodingTrait(r.Request.AcceptEncoding), Address: AddressTrait(request.URL),
	}
	if note := cleaned.Trace.Header.Note; len(note) <= longestNote {
		t.Note = note
	}
	var hops []string
	for _, hop := range r.Hops {
		hops = append(hops, hop.Name)
	}
	t.Hops = strings.Join(hops, ", ")
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		if !probe.IsPlainHeader(name) { // The plain ones are the protocol's own, and the others are the user's.
			t.Headers = append(t.Headers, name+": "+request.Headers[name])
		}
	}
	if request.Body == "" {
		return t
	}
	t.Reasoning, t.Temperature, t.TokenLimit = "default", "default", TokenLimitTrait(0)
	for _, part := range requestpart.Read(request.Body) {
		if part.Kind == requestpart.Settings {
			t.readSettings("", part.Members)
		}
	}
	return t
}

// The words of the dialects' settings, as requestpart.Normal returns them.
var (
	tokenLimitNames = []string{"maxtokens", "maxcompletiontokens", "maxoutputtokens", "numpredict", "npredict"}
	// reasoningPath matches the end of the path of a setting that switches reasoning on or off.
	reasoningPath = regexp.MustCompile(`(think|thinking|reasoning)(config)?\.?(effort|enabled|type|budget|level)?$`)
	offValues     = []string{"false", "none", "disabled", "0"}
	efforts       = []string{"minimal", "low", "medium", "high", "xhigh"}
)

// readSettings reads the members of a request's body that are under a path, which is empty or ends in a dot.
func (t *Traits) readSettings(path string, members []requestpart.Member) {
	for _, member := range members {
		switch name, value := requestpart.Normal(member.Name), member.Value; {
		case value.IsObject():
			t.readSettings(path+name+".", requestpart.MembersOf(value))
		case slices.Contains(tokenLimitNames, name):
			t.TokenLimit = TokenLimitTrait(int(value.Int()))
		case name == "temperature" && value.Type == gjson.Number:
			t.Temperature = Compact(value.Num)
		case name == "includethoughts" && value.Bool() && t.Reasoning != "off":
			t.Reasoning = "on"
		case !reasoningPath.MatchString(path+name) || value.Type == gjson.Null:
		case slices.Contains(offValues, value.String()):
			t.Reasoning = "off"
		default:
			if t.Reasoning = "on"; slices.Contains(efforts, value.Str) {
				t.Effort = value.Str
			}
		}
	}
}
