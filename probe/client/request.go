package client

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/internal/wire"
)

// build returns a call's request, and the same as a recording describes it.
func (c *Client) build(ctx context.Context, call Call) (*http.Request, probe.Request) {
	o, dialect := c.options, c.endpoint.dialect
	address := c.endpoint.requestURL(c.model)
	flavour := c.endpoint.provider.flavour
	limitField := dialect.LimitField
	if dialect.LimitFieldVaries {
		limitField = cmp.Or(flavour.LimitField, limitField)
	}

	json := call.Body
	if json == "" {
		json = dialect.Body(wire.Prompt{
			Model:     c.model,
			System:    cmp.Or(call.System, o.System),
			Text:      call.Prompt,
			Reasoning: o.Reasoning,
			Path:      address.Path,
			Flavour:   flavour,
		})
	} else if c.model != "" && !strings.Contains(dialect.Path, "{model}") {
		json, _ = sjson.Set(json, "model", c.model)
	}
	if limit := cmp.Or(call.MaxTokens, o.MaxTokens); limit > 0 {
		json, _ = sjson.Set(json, limitField, limit)
	}
	for _, patch := range []string{c.reasoningPatch(), c.counts, c.endpoint.provider.patch, call.Extra, o.Body} {
		json = merge(json, gjson.Parse(patch))
	}
	for i, field := range optionalFields {
		if c.rejected[i].Load() {
			json, _ = sjson.Delete(json, field.name)
		}
	}

	request := c.newRequest(ctx, http.MethodPost, address.String(), json)
	if call.AcceptEncoding != "" {
		request.Header.Set("Accept-Encoding", call.AcceptEncoding)
	}
	return request, probe.Request{
		URL: address.String(), Model: cmp.Or(gjson.Get(json, "model").Str, c.model), Dialect: dialect.Name,
		Headers: body.Flatten(request.Header), Body: json,
	}
}

func (c *Client) newRequest(ctx context.Context, method, address, json string) *http.Request {
	// The address has been parsed before, so this cannot fail.
	request, _ := http.NewRequestWithContext(ctx, method, address, strings.NewReader(json))
	request.Header = c.header.Clone()
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request
}

// merge applies a JSON merge patch: objects merge, null removes, and anything else replaces.
func merge(json string, patch gjson.Result) string {
	if !patch.IsObject() {
		return json
	}
	patch.ForEach(func(name, value gjson.Result) bool {
		path := gjson.Escape(name.Str)
		switch old := gjson.Get(json, path); {
		case value.Type == gjson.Null:
			json, _ = sjson.Delete(json, path)
		case value.IsObject() && old.IsObject():
			json, _ = sjson.SetRaw(json, path, merge(old.Raw, value))
		default:
			json, _ = sjson.SetRaw(json, path, value.Raw)
		}
		return true
	})
	return json
}

// Describe fills in the dialect and the model of a request that was seen and not sent.
func Describe(request probe.Request) probe.Request {
	path, _, _ := strings.Cut(request.URL, "?")
	if dialect, _ := wire.ForPath(strings.TrimRight(path, "/")); dialect != nil {
		request.Dialect = dialect.Name
	} else if name, _ := wire.ForForeignPath(path); name != "" {
		request.Dialect = name
	}
	if model := wire.ModelInPath(path); model != "" {
		request.Model = model
	} else if !wire.TooDeep(request.Body) {
		request.Model = gjson.Get(request.Body, "model").Str
	}
	return request
}

// PromptOf returns the user's last text in a request, or "".
func PromptOf(request probe.Request) string {
	dialect, err := wire.Named(request.Dialect)
	if err != nil || wire.TooDeep(request.Body) {
		return ""
	}
	for _, field := range dialect.PromptFields {
		if text := gjson.Get(request.Body, field).Str; text != "" {
			return text
		}
	}
	return ""
}
