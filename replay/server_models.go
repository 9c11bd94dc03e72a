package replay

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// modelsPath matches each API's list of models, under any base. Ollama calls its list tags.
var modelsPath = regexp.MustCompile(`(/models|/api/tags)/*$`)

func asksForModels(r *http.Request) bool {
	return r.Method == http.MethodGet && modelsPath.MatchString(r.URL.Path) && !isEventSource(r)
}

// modelAskedFor returns the model that a request asks to have described, if it is one of these, and otherwise "".
func modelAskedFor(r *http.Request, models []string) string {
	_, name, _ := strings.Cut(r.URL.Path, "/models/")
	if r.Method != http.MethodGet || isEventSource(r) || !slices.Contains(models, name) {
		return ""
	}
	return name
}

// A modelList has the fields of every API's list at once, since several APIs ask at the same path.
type modelList struct {
	Object  string        `json:"object"`
	Data    []listedModel `json:"data"` // OpenAI's and Anthropic's
	HasMore bool          `json:"has_more"`
	FirstID *string       `json:"first_id"`
	LastID  *string       `json:"last_id"`
	Models  []namedModel  `json:"models"` // Ollama's, Gemini's and Cohere's
}

// A listedModel has the start of Unix time as its date, which is how Anthropic writes one that is unknown.
type listedModel struct {
	ID          string `json:"id"`
	Object      string `json:"object"`
	Created     int    `json:"created"`
	OwnedBy     string `json:"owned_by"`
	Type        string `json:"type"`
	DisplayName string `json:"display_name"`
	CreatedAt   string `json:"created_at"`
}

type namedModel struct {
	Name  string `json:"name"`
	Model string `json:"model"`
}

func modelListFor(path string, models []string) modelList {
	list := modelList{Object: "list", Data: []listedModel{}, Models: []namedModel{}}
	for _, model := range models {
		list.Data = append(list.Data, listedModel{
			ID: model, Object: "model", OwnedBy: "tokbeat",
			Type: "model", DisplayName: model, CreatedAt: "1970-01-01T00:00:00Z",
		})
		name := model
		if strings.Contains(path, "/v1beta/") { // Gemini names a model by its resource's path.
			name = "models/" + strings.TrimPrefix(model, "models/")
		}
		list.Models = append(list.Models, namedModel{name, model})
		list.FirstID, list.LastID = &models[0], &model
	}
	return list
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // This fails only if the client has left.
}

// writeError puts the message where the vendors' SDKs look for one.
func writeError(w http.ResponseWriter, status int, err error) {
	writeJSON(w, status, map[string]map[string]string{"error": {"message": err.Error()}})
}
