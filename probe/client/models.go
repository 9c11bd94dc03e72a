package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/units"
)

const (
	// listTimeout is ample for a list, and short beside a wait for a dead server.
	listTimeout = 5 * time.Second
	// maxPages stops a server whose list never ends.
	maxPages = 50
)

var errListTimeout = fmt.Errorf("it took over %s", listTimeout)

// A ModelChoiceError says that the server has several models, and none was named.
type ModelChoiceError struct {
	Models  []string
	partial bool // the list goes on, but the rest could not be read
}

func (e *ModelChoiceError) Error() string {
	const shown = 20
	list := strings.Join(e.Models[:min(len(e.Models), shown)], ", ")
	if len(e.Models) > shown {
		list += ", …"
	}
	count := units.Count(len(e.Models), "model")
	if e.partial {
		count = "at least " + count
	}
	return fmt.Sprintf("the server has %s; pick one with --model: %s", count, list)
}

// ChooseModel takes the server's only model, if none was named. It must come before any Send.
// A server that lists none is asked without one, so that its own answer is what the user sees.
func (c *Client) ChooseModel(ctx context.Context) error {
	if c.model != "" {
		return nil
	}
	switch models, err := c.listModels(ctx); {
	case len(models) == 1 && err == nil:
		c.model = models[0]
	case len(models) > 0:
		return &ModelChoiceError{Models: models, partial: err != nil}
	case !c.endpoint.needsModel():
	case err != nil:
		return fmt.Errorf("no --model was given, and the server's list of models cannot be read: %w", err)
	default:
		return errors.New("the " + c.endpoint.dialect.Name + " dialect needs --model")
	}
	return nil
}

// listModels returns the names that it could read, and why there may be more.
func (c *Client) listModels(ctx context.Context) (models []string, err error) {
	dialect := c.endpoint.dialect
	if dialect.ModelsPath == "" || c.endpoint.hasNoBase {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, errListTimeout)
	defer cancel()
	path, listed := dialect.ModelsPath, map[string]bool{}
	for range maxPages {
		page, err := c.fetchPage(ctx, c.endpoint.under(path))
		if err != nil {
			return models, err
		}
		names := page.Get(dialect.ModelsField)
		if page.IsArray() { // Together sends a bare array.
			names = page.Get("#.id")
		}
		for _, entry := range names.Array() {
			if name := strings.TrimPrefix(entry.String(), "models/"); !listed[name] {
				models, listed[name] = append(models, name), true
			}
		}
		// Anthropic names the last entry of its last page too, and says beside it that there are no more.
		token := page.Get(dialect.ModelsNext).Str
		next := dialect.ModelsPath + "&" + dialect.ModelsParam + "=" + url.QueryEscape(token)
		if dialect.ModelsNext == "" || token == "" || next == path || page.Get("has_more").Raw == "false" {
			return models, nil
		}
		path = next
	}
	return models, fmt.Errorf("it has over %d pages", maxPages)
}

// fetchPage returns one page of the list, which is empty if the server sent something else.
func (c *Client) fetchPage(listing context.Context, address *url.URL) (gjson.Result, error) {
	ctx, _, stop := c.withTimeouts(listing)
	defer stop(nil)
	request, began := c.newRequest(ctx, http.MethodGet, address.String(), ""), time.Now()

	// A failure is read as a stream's is, so that it has the same words and no key.
	var failure probe.Stream
	sink := probe.WithoutCredentials(&failure)
	sink.Begin(probe.Header{Request: probe.Request{URL: address.String(), Headers: body.Flatten(request.Header)}})
	exchange, err := c.transport.Do(request, transport.Options{T0: began})
	if err == nil {
		defer exchange.Close()
		if exchange.Response.Status < http.StatusMultipleChoices {
			return readPage(exchange), nil
		}
		sink.Respond(exchange.Response)
		err = transport.Feed(exchange.Response.Headers["content-encoding"], exchange.Next, sink, &failure, nil)
	}
	if listing.Err() != nil {
		return gjson.Result{}, context.Cause(listing)
	}
	sink.End(transport.EndOf(err, began, &failure))
	return gjson.Result{}, errors.New(failure.Report().Ending.Detail)
}

func readPage(exchange *transport.Exchange) gjson.Result {
	// A mock such as tokbeat serve answers this request with a stream too.
	headers := exchange.Response.Headers
	if kind := headers["content-type"]; strings.Contains(kind, "stream") || strings.Contains(kind, "ndjson") {
		return gjson.Result{}
	}
	if text, _ := peek(headers["content-encoding"], exchange.Next); !wire.TooDeep(text) {
		return gjson.Parse(text)
	}
	return gjson.Result{}
}
