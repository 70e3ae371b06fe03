// Package openai is a [helve.Model] for OpenAI's Responses API, and for the servers that speak Chat Completions.
package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

const officialURL = "https://api.openai.com/v1"

// Config says where requests go. Nothing is read from the environment but the proxy variables.
type Config struct {
	APIKey string
	// BaseURL defaults to OpenAI's own. It is used as given, so it includes any "/v1".
	BaseURL string
	Model   string
	// API is "responses" or "chat". It defaults to the first at OpenAI and the second elsewhere.
	API string
	// Effort is how hard a reasoning model thinks. Empty leaves it to the server.
	Effort string
	// MaxTokens limits a reply. It defaults to 8,000.
	MaxTokens int
	// IdleTimeout is the longest silence in a stream that has begun. It defaults to two minutes.
	IdleTimeout time.Duration
}

// A dialect is what differs between the two APIs.
type dialect struct {
	path, historyKey string
	optional         []wire.Optional
	// fields returns the body's fields, and any items that go before the history.
	fields func(Config, helve.Request, wire.Habits) (wire.Object, [][]byte)
	encode func(helve.Message) []wire.Object
	// reader returns a function that takes each event, and one that gives the reply after the last.
	reader func(onDelta func(helve.Block)) (take func(gjson.Result) (done bool), reply func() (helve.Message, error))
}

var dialects = map[string]dialect{"chat": chat, "responses": responses}

type model struct {
	Config
	dialect
	encoder history.Encoder
	retrier wire.Retrier
}

// New returns a model that streams, repairs the history and retries passing failures.
func New(c Config) helve.Model {
	c.BaseURL, c.MaxTokens = strings.TrimRight(cmp.Or(c.BaseURL, officialURL), "/"), cmp.Or(c.MaxTokens, 8000)
	if c.BaseURL == officialURL {
		c.API = cmp.Or(c.API, "responses")
	}
	d := dialects[cmp.Or(c.API, "chat")]
	return &model{Config: c, dialect: d, retrier: wire.Retrier{Optional: d.optional}, encoder: history.Encoder{
		Endpoint: c.BaseURL + d.path + " " + c.Model,
		Encode: func(m helve.Message) []byte {
			items := wire.Marshal(d.encode(m))
			return items[1 : len(items)-1]
		},
	}}
}

func (m *model) Generate(ctx context.Context, r helve.Request) (helve.Message, error) {
	if m.path == "" {
		return helve.Message{}, fmt.Errorf(`the API must be "responses" or "chat", not %q`, m.API)
	}
	r.MaxTokens = min(m.MaxTokens, cmp.Or(r.MaxTokens, m.MaxTokens))
	return m.retrier.Do(ctx, r, m.attempt)
}

func (m *model) attempt(ctx context.Context, r helve.Request, habits wire.Habits) (helve.Message, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.BaseURL+m.path, nil)
	if err != nil {
		return helve.Message{}, err
	}
	if m.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+m.APIKey)
	}
	habits.NoThinking = !habits.Sends("reasoning_content")
	fields, first := m.fields(m.Config, r, habits)
	fields["model"], fields["stream"] = m.Model, true
	items, _, origin := m.encoder.History(r, habits.Options)
	wire.SetBody(request, fields, m.historyKey, append(first, items...))

	response, err := wire.Client{Idle: m.IdleTimeout}.Do(request)
	if err == nil {
		err = wire.RequireStream(response)
	}
	if err != nil {
		return helve.Message{}, err
	}
	events := ssestream.NewDecoder(response)
	defer events.Close()
	take, finish := m.reader(r.OnDelta)
	for events.Next() {
		data := strings.TrimSpace(string(events.Event().Data))
		if data == "[DONE]" {
			data = `{"done":true}`
		}
		event := gjson.Parse(data)
		if data != "" && !gjson.Valid(data) {
			return helve.Message{}, errors.New("the server sent a damaged event")
		}
		if event.Get("error").Type != gjson.Null || event.Get("type").Str == "error" {
			return helve.Message{}, wire.NewError(0, data)
		}
		if take(event) {
			break
		}
	}
	reply, err := finish()
	if errors.Is(err, wire.ErrCutShort) && events.Err() != nil {
		err = fmt.Errorf("%w: %w", err, events.Err())
	}
	reply.Role, reply.Origin = helve.Assistant, origin
	return reply, err
}

func usageOf(input, cached, output gjson.Result) helve.Usage {
	return helve.Usage{Input: int(max(input.Int()-cached.Int(), 0)), CacheRead: int(cached.Int()), Output: int(output.Int())}
}

func dataURL(image helve.Block) string { return "data:" + image.Name + ";base64," + image.Data }

func function(t helve.Tool) wire.Object {
	return wire.Object{"name": t.Name, "description": t.Description, "parameters": wire.Schema(t)}
}
