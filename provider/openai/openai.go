// Package openai is a [helve.Model] for OpenAI's Responses API, and for the servers that speak Chat Completions.
package openai

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/wire"
)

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
	// MaxTokens limits a reply. It defaults to 32,000 at OpenAI and for models that helve knows, else to 8,000.
	MaxTokens int
	// IdleTimeout is the longest silence in a stream. It defaults to five minutes, and to 30 on this machine.
	IdleTimeout time.Duration
	// OutageTimeout is how long failures that may pass are waited out. It defaults to 30 minutes.
	OutageTimeout time.Duration
	// Temperature, if nil, is left to the server.
	Temperature *float64
}

// A dialect is what differs between the two APIs.
type dialect struct {
	path, historyKey string
	// fields returns the body's fields, and any items that go before the history.
	fields func(Config, helve.Request, wire.Habits, wire.Hints) (wire.Object, [][]byte)
	encode func(helve.Message, history.Options) []wire.Object
	reader func(*wire.Draft) wire.Reader
}

var dialects = map[string]dialect{
	"chat":      {"/chat/completions", "messages", chatFields, chatMessages, newChatReader},
	"responses": {"/responses", "input", responsesFields, responsesItems, newResponsesReader},
}

// New returns a model that streams, repairs the history and retries passing failures.
func New(c Config) helve.Model {
	c.BaseURL = strings.TrimRight(cmp.Or(c.BaseURL, catalog.OpenAIURL), "/")
	if c.BaseURL == catalog.OpenAIURL {
		c.API = cmp.Or(c.API, "responses")
	}
	d, ok := dialects[cmp.Or(c.API, "chat")]
	if !ok {
		return helve.ModelFunc(func(context.Context, helve.Request) (helve.Message, error) {
			return helve.Message{}, fmt.Errorf(`the API must be "responses" or "chat", not %q`, c.API)
		})
	}
	header := http.Header{}
	if c.APIKey != "" {
		header.Set("Authorization", "Bearer "+c.APIKey)
	}
	w := &writer{Config: c, dialect: d}
	w.encoder = history.Encoder{Server: c.BaseURL + d.path, Model: c.Model, Encode: d.encodeItems}
	known := catalog.Find(c.Model)
	return &wire.Endpoint{
		URL:       c.BaseURL + d.path,
		Header:    header,
		MaxTokens: cmp.Or(c.MaxTokens, known.ReplyLimit(c.BaseURL)),
		Idle:      c.IdleTimeout,
		Outage:    c.OutageTimeout,
		Body:      w.body,
		Reader:    d.reader,
		Habits:    wire.HabitsOf(known),
	}
}

// encodeItems returns a message's items without the brackets of their list.
func (d dialect) encodeItems(m helve.Message, o history.Options, _ bool) []byte {
	items := wire.Marshal(d.encode(m, o))
	return items[1 : len(items)-1]
}

// A writer writes the requests of one endpoint.
type writer struct {
	Config
	dialect
	encoder history.Encoder
}

func (w *writer) body(r helve.Request, habits wire.Habits, hints wire.Hints) wire.Body {
	fields, first := w.fields(w.Config, r, habits, hints)
	fields["model"], fields["stream"] = w.Model, true
	if habits.Sends("prompt_cache_key") {
		fields["prompt_cache_key"] = history.CacheKey(r)
	}
	if w.Temperature != nil && habits.Sends("temperature") {
		fields["temperature"] = *w.Temperature
	}
	if hints.OneCall && len(r.Tools) > 0 && habits.Sends("parallel_tool_calls") {
		fields["parallel_tool_calls"] = false
		if hints.MustCall {
			fields["tool_choice"] = "required"
		}
	}
	items, origin := w.encoder.History(r, habits.Options, 0)
	return wire.NewBody(fields, w.historyKey, append(first, items...), origin)
}

// usageOf reads either API's counts. Their input includes what was read from the cache and written to it.
func usageOf(usage gjson.Result) helve.Usage {
	first := func(paths string) int { return int(usage.Get("[" + paths + "].0").Int()) }
	u := helve.Usage{
		Output:     first("completion_tokens,output_tokens"),
		CacheRead:  first("prompt_tokens_details.cached_tokens,input_tokens_details.cached_tokens,prompt_cache_hit_tokens"),
		CacheWrite: first("prompt_tokens_details.cache_write_tokens,input_tokens_details.cache_write_tokens"),
	}
	u.Input = max(first("prompt_tokens,input_tokens")-u.CacheRead-u.CacheWrite, 0)
	return u
}

func dataURL(image helve.Block) string { return "data:" + image.Name + ";base64," + image.Data }

func function(t helve.Tool) wire.Object {
	return wire.Object{"name": t.Name, "description": t.Description, "parameters": wire.Schema(t)}
}
