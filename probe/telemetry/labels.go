package telemetry

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/internal/wire"
)

// An app behind tap may name any model that it likes, so these bound the memory that the model label takes.
const (
	// maxModels is how many models get series of their own. Later ones share those of otherModel.
	maxModels = 50
	// maxModelBytes is the length at which a model's name is cut.
	maxModelBytes = 128
)

// otherModel is OpenTelemetry's usual value for "none of the known ones".
const otherModel = "_OTHER"

// labelNames are the labels that every histogram has, in the order of streamLabels.values.
var labelNames = []string{
	"gen_ai_operation_name", "gen_ai_provider_name", "gen_ai_request_model", "server_address", "server_port",
}

// streamLabels are one stream's values for labelNames.
type streamLabels struct{ operation, provider, model, host, port string }

// values lists the labels, followed by those that only one histogram has.
func (l streamLabels) values(extra ...string) []string {
	return append([]string{l.operation, l.provider, l.model, l.host, l.port}, extra...)
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// providerHosts maps OpenTelemetry's name for a vendor to the vendor's hosts.
// The host counts for more than the dialect, because many vendors speak another vendor's dialect.
var providerHosts = map[string]*regexp.Regexp{
	"anthropic":       regexp.MustCompile(`^api\.anthropic\.com$`),
	"aws.bedrock":     regexp.MustCompile(`^bedrock-runtime(-fips)?\.[^.]+\.amazonaws\.com$`),
	"azure.ai.openai": regexp.MustCompile(`\.(openai|cognitiveservices|services\.ai)\.azure\.com$`),
	"cohere":          regexp.MustCompile(`^api\.cohere\.(com|ai)$`),
	"deepseek":        regexp.MustCompile(`^api\.deepseek\.com$`),
	"gcp.gemini":      regexp.MustCompile(`^generativelanguage\.googleapis\.com$`),
	"gcp.vertex_ai":   regexp.MustCompile(`^([^.]+-)?aiplatform\.googleapis\.com$`),
	"groq":            regexp.MustCompile(`^api\.groq\.com$`),
	"mistral_ai":      regexp.MustCompile(`^api\.mistral\.ai$`),
	"perplexity":      regexp.MustCompile(`^api\.perplexity\.ai$`),
	"x_ai":            regexp.MustCompile(`^api\.x\.ai$`),
}

// providerAt returns "" for a host that is no known vendor's.
func providerAt(host string) string {
	for name, hosts := range providerHosts {
		if hosts.MatchString(strings.ToLower(host)) {
			return name
		}
	}
	return ""
}

func (m *Metrics) labels(r *probe.Report) streamLabels {
	labels := streamLabels{operation: "chat", provider: r.Dialect, model: m.modelLabel(r.Request.Model)}
	if dialect, err := wire.Named(r.Dialect); err == nil {
		labels.operation = cmp.Or(dialect.Operation, labels.operation)
		labels.provider = cmp.Or(dialect.Provider, labels.provider)
	}
	if address, err := url.Parse(r.Request.URL); err == nil {
		labels.host, labels.port = address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme])
	}
	labels.provider = cmp.Or(providerAt(labels.host), labels.provider)
	return labels
}

// modelLabel applies maxModelBytes and maxModels to a name. Prometheus rejects a label that is not valid UTF-8.
func (m *Metrics) modelLabel(model string) string {
	model = strings.ToValidUTF8(model[:min(len(model), maxModelBytes)], "")
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.models[model] && len(m.models) >= maxModels {
		model = otherModel
	}
	m.models[model] = true
	return model
}

// errorType is empty for a success, the HTTP status if that shows the failure, and otherwise the ending's kind.
func errorType(ending probe.Ending) string {
	switch {
	case ending.Succeeded():
		return ""
	case ending.Status >= http.StatusMultipleChoices:
		return strconv.Itoa(ending.Status)
	case ending.Code == probe.EndWithoutOutput:
		return "no_output"
	}
	return ending.Kind
}
