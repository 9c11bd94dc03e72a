package client

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe/internal/wire"
)

// An sdk is a vendor's official library, as far as it takes its base URL from the environment.
type sdk struct {
	variable string
	dialects []string // the APIs that it speaks
	hosts    []string // if set, it is the SDK for these hosts only. A * stands for one label.
	adds     string   // the end of the API's root, which the SDK adds to the base URL by itself

	path *regexp.Regexp // matches the paths that name its API on any host
}

var openAIDialects = []string{"openai-chat", "openai-responses", "openai-completions"}

// sdks has those for particular hosts first, so that a vendor's own variable is preferred to that of the API it copies.
var sdks = []sdk{
	{variable: "AZURE_OPENAI_ENDPOINT", dialects: openAIDialects, hosts: hostsOf("azure"), adds: "/openai"},
	{variable: "GROQ_BASE_URL", dialects: openAIDialects, hosts: hostsOf("groq"), adds: "/openai"},
	{variable: "CEREBRAS_BASE_URL", dialects: openAIDialects, hosts: hostsOf("cerebras"), adds: "/v1"},
	{variable: "TOGETHER_BASE_URL", dialects: openAIDialects, hosts: hostsOf("together")},
	{
		variable: "GOOGLE_VERTEX_BASE_URL", dialects: []string{"gemini", wire.DefaultDialect}, adds: "/v1",
		hosts: []string{"aiplatform.googleapis.com", "*-aiplatform.googleapis.com"},
	},
	{variable: "OPENAI_BASE_URL", dialects: openAIDialects, path: pathEnding("openai|openapi|compatibility")},
	{variable: "ANTHROPIC_BASE_URL", dialects: []string{"anthropic"}, adds: "/v1", path: pathEnding("anthropic")},
	{
		variable: "GOOGLE_GEMINI_BASE_URL", dialects: []string{"gemini", "gemini-interactions"}, adds: "/v1",
		path: pathEnding("gemini"),
	},
	{variable: "OLLAMA_HOST", dialects: []string{"ollama"}, adds: "/api"},
	{variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", dialects: []string{"bedrock"}},
	{variable: "CO_API_URL", dialects: []string{"cohere"}, adds: "/v2"},
}

// pathEnding matches the paths under which a gateway, or another vendor, offers the API of that name.
func pathEnding(name string) *regexp.Regexp { return regexp.MustCompile(`/(` + name + `)(/v1\w*)?/*$`) }

func hostsOf(name string) []string {
	p, _ := providerNamed(name)
	return append([]string{strings.TrimPrefix(p.url, "https://")}, p.hosts...)
}

// A BaseURLVariable is an environment variable from which an SDK takes its base URL.
type BaseURLVariable struct {
	Name string
	Path string // what must follow the host in its value, for the SDK's requests to have the server's paths
}

// BaseURLVariables returns the variable of the API that a server speaks, and then those of the other names.
// It never adds a second variable by itself, since an app would then send another vendor's key to this server.
// A name that is no SDK's gets the path of the first. dialect may be "", for the address to decide.
func BaseURLVariables(server *url.URL, dialect string, others []string) ([]BaseURLVariable, error) {
	own, err := sdkFor(server, dialect)
	if err != nil {
		return nil, err
	}
	variables := []BaseURLVariable{{own.variable, own.basePath(server)}}
	for _, name := range others {
		if slices.ContainsFunc(variables, func(v BaseURLVariable) bool { return v.Name == name }) {
			continue
		}
		reader := own
		if i := slices.IndexFunc(sdks, func(s sdk) bool { return s.variable == name }); i >= 0 {
			reader = sdks[i]
		}
		variables = append(variables, BaseURLVariable{name, reader.basePath(server)})
	}
	return variables, nil
}

// sdkFor goes by the dialect if one is named, then by the path, and then by the host or the port.
func sdkFor(server *url.URL, dialect string) (sdk, error) {
	for _, s := range sdks {
		if s.path != nil && s.path.MatchString(server.Path) && (dialect == "" || s.speaks(dialect)) {
			return s, nil
		}
	}
	options := Options{URL: server.String(), Dialect: dialect, Getenv: noEnvironment}
	for _, p := range providers {
		if server.Port() != "" && p.url == "http://localhost:"+server.Port() {
			options.Provider = p.name // This is the usual port of an engine, such as Ollama.
		}
	}
	e, err := resolveEndpoint(options)
	if err != nil {
		return sdk{}, err
	}
	isHost := func(pattern string) bool { return matchesHost(pattern, strings.ToLower(server.Hostname())) }
	for _, s := range sdks {
		if s.speaks(e.dialect.Name) && (s.hosts == nil || slices.ContainsFunc(s.hosts, isHost)) {
			return s, nil
		}
	}
	return sdkFor(server, wire.DefaultDialect) // An engine's own API or an app's has no SDK with a variable.
}

func (s sdk) speaks(dialect string) bool { return slices.Contains(s.dialects, dialect) }

// basePath is the API's root on a server, less what the SDK adds.
func (s sdk) basePath(server *url.URL) string {
	// The address has been parsed and the dialect is known, so this cannot fail.
	e, _ := resolveEndpoint(Options{URL: server.String(), Dialect: s.dialects[0], Getenv: noEnvironment})
	root := e.base
	if i := strings.LastIndex(root, s.adds); s.adds != "" && i >= 0 {
		root = root[:i]
	}
	return (&url.URL{Path: root}).EscapedPath()
}
