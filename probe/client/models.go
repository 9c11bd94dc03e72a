package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
)

// listingTime is ample for a list, and short beside a wait for a dead server.
const listingTime = 5 * time.Second

// A ModelChoiceError says that the server has several models, and none was named.
type ModelChoiceError struct{ Models []string }

func (e *ModelChoiceError) Error() string {
	const shown = 20
	list := strings.Join(e.Models[:min(len(e.Models), shown)], ", ")
	if len(e.Models) > shown {
		list += ", …"
	}
	return fmt.Sprintf("the server has %d models; pick one with --model: %s", len(e.Models), list)
}

// ChooseModel takes the server's only model, if none was named. It must come before any Send.
// A server that lists none is asked without one, so that its own answer is what the user sees.
func (c *Client) ChooseModel(ctx context.Context) error {
	if c.model != "" {
		return nil
	}
	switch models := c.listModels(ctx); {
	case len(models) == 1:
		c.model = models[0]
	case len(models) > 1:
		return &ModelChoiceError{models}
	case c.endpoint.needsModel():
		return errors.New("the " + c.endpoint.dialect.Name + " dialect needs --model")
	}
	return nil
}

func (c *Client) listModels(ctx context.Context) (models []string) {
	dialect := c.endpoint.dialect
	if dialect.ModelsPath == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, listingTime)
	defer cancel()
	ctx, _, stop := c.withTimeouts(ctx)
	defer stop(nil)
	request := c.newRequest(ctx, http.MethodGet, c.endpoint.under(dialect.ModelsPath).String(), "")
	exchange, err := c.transport.Do(request, transport.Options{T0: time.Now()})
	if err != nil {
		return nil
	}
	defer exchange.Close()
	// A mock such as tokbeat serve answers this request with a stream too.
	if kind := exchange.Response.Headers["content-type"]; exchange.Response.Status != http.StatusOK || strings.Contains(kind, "stream") || strings.Contains(kind, "ndjson") {
		return nil
	}
	if text, _ := peek(exchange.Response.Headers["content-encoding"], exchange.Next); !wire.TooDeep(text) {
		names := gjson.Get(text, dialect.ModelsField)
		if gjson.Parse(text).IsArray() { // as at Together
			names = gjson.Get(text, "#.id")
		}
		for _, name := range names.Array() {
			models = append(models, strings.TrimPrefix(name.String(), "models/"))
		}
	}
	return models
}
