// Package anthropic is a [helve.Model] for the Anthropic Messages API and the servers that speak it.
package anthropic

import (
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

// Config says where requests go. Nothing is read from the environment but the proxy variables.
type Config struct {
	// APIKey is sent as x-api-key. Without one, AuthToken is sent as a bearer token.
	APIKey, AuthToken string
	// BaseURL defaults to Anthropic's own, and may end in "/" or "/v1".
	BaseURL string
	// Model defaults to claude-sonnet-5-6.
	Model string
	// Effort is low, medium, high, xhigh or max. Empty leaves it to the server.
	Effort string
	// MaxTokens limits a reply. It defaults to 32,000 at Anthropic and for models that helve knows, else to 8,000.
	MaxTokens int
	// IdleTimeout is the longest silence in a stream. It defaults to five minutes, and to 30 on this machine.
	IdleTimeout time.Duration
	// OutageTimeout is how long failures that may pass are waited out. It defaults to 30 minutes.
	OutageTimeout time.Duration
	// Temperature, if nil, is left to the server.
	Temperature *float64
}

// New returns a model that streams, caches the prompt, repairs the history and retries passing failures.
func New(c Config) helve.Model {
	c.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(c.BaseURL, catalog.AnthropicURL), "/"), "/v1")
	c.Model = cmp.Or(c.Model, catalog.Providers[0].Model)
	known := catalog.Find(c.Model)
	w := &writer{
		Config:  c,
		claude:  known.Family == catalog.Claude || c.BaseURL == catalog.AnthropicURL,
		encoder: history.Encoder{Server: c.BaseURL, Model: c.Model, Encode: encode},
	}
	return &wire.Endpoint{
		URL:       c.BaseURL + "/v1/messages",
		Header:    c.header(),
		MaxTokens: cmp.Or(c.MaxTokens, known.ReplyLimit(c.BaseURL)),
		Idle:      c.IdleTimeout,
		Outage:    c.OutageTimeout,
		Body:      w.body,
		Reader:    newReader,
		Habits:    wire.HabitsOf(known),
	}
}

func (c Config) header() http.Header {
	// Other vendors know only the first version of the API.
	header := http.Header{"Anthropic-Version": {"2023-06-01"}}
	if c.BaseURL == catalog.AnthropicURL {
		header.Set("Anthropic-Version", "2026-10-21")
	}
	if c.APIKey != "" {
		header.Set("X-Api-Key", c.APIKey)
	} else if c.AuthToken != "" {
		header.Set("Authorization", "Bearer "+c.AuthToken)
	}
	return header
}
