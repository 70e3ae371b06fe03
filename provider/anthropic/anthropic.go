// Package anthropic is a [helve.Model] for the Anthropic Messages API and the servers that speak it.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

const officialURL = "https://api.anthropic.com"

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
	// MaxTokens limits a reply. It defaults to 32,000 at Anthropic and 8,000 elsewhere.
	MaxTokens int
	// IdleTimeout is the longest silence in a stream that has begun. It defaults to two minutes.
	IdleTimeout time.Duration
}

type model struct {
	Config
	client  sdk.Client
	encoder history.Encoder
	retrier wire.Retrier
}

// New returns a model that streams, caches the prompt, repairs the history and retries passing failures.
func New(c Config) helve.Model {
	c.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(c.BaseURL, officialURL), "/"), "/v1")
	c.Model = cmp.Or(c.Model, "claude-sonnet-5-6")
	options := []option.RequestOption{
		option.WithBaseURL(c.BaseURL + "/"), option.WithoutOpenTelemetry(),
		// Package wire does the waiting and retrying, for both providers alike.
		option.WithHTTPClient(wire.Client{Idle: c.IdleTimeout}), option.WithMaxRetries(0), option.WithStreamIdleTimeout(0),
	}
	if c.APIKey != "" {
		// WithAPIKey would send a bearer token, which some compatible servers refuse.
		options = append(options, option.WithHeader("X-Api-Key", c.APIKey))
	} else if c.AuthToken != "" {
		options = append(options, option.WithAuthToken(c.AuthToken))
	}
	if c.BaseURL == officialURL {
		c.MaxTokens = cmp.Or(c.MaxTokens, 32_000)
	} else {
		c.MaxTokens = cmp.Or(c.MaxTokens, 8_000)
		options = append(options, option.WithHeader("Anthropic-Version", "2023-06-01"))
	}
	return &model{
		Config: c,
		// NewClient would look for credentials on disk, and link every service into the binary.
		client:  sdk.Client{Options: options},
		encoder: history.Encoder{Endpoint: c.BaseURL + " " + c.Model, Encode: func(m helve.Message) []byte { return encode(m, false) }},
		retrier: wire.Retrier{Optional: optionalFields(c)},
	}
}

func (m *model) Generate(ctx context.Context, r helve.Request) (helve.Message, error) {
	return m.retrier.Do(ctx, r, m.attempt)
}

func (m *model) attempt(ctx context.Context, r helve.Request, habits wire.Habits) (helve.Message, error) {
	fields, messages, origin := m.request(r, habits)
	var response *http.Response
	err := m.client.Post(ctx, "v1/messages", nil, &response, option.WithMiddleware(
		func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			wire.SetBody(request, fields, "messages", messages)
			return next(request)
		}))
	if err != nil {
		return helve.Message{}, err
	}
	if err := wire.RequireStream(response); err != nil {
		return helve.Message{}, err
	}
	events := ssestream.NewDecoder(response)
	defer events.Close()
	reply, err := readReply(events, r.OnDelta)
	reply.Origin = origin
	return reply, err
}
