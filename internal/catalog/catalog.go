// Package catalog is what helve knows of providers and models before it asks a server. table.go holds all of it.
package catalog

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/helve/helve"
)

// These are the addresses of the two makers whose APIs helve speaks.
const (
	AnthropicURL = "https://api.anthropic.com"
	OpenAIURL    = "https://api.openai.com/v1"
)

// These are the default limits on one reply, in tokens. Thinking counts toward them.
const (
	RoomyReply  = 32_000
	ModestReply = 8_000
)

// A Provider is where requests go, and how its key is found and sent. A config file can set the tagged fields.
type Provider struct {
	// BaseURL may name a variable of the environment, such as a region, as ${NAME}.
	BaseURL string `toml:"base_url"`
	// API is messages, chat or responses. Empty means OpenAI's, chosen by the URL.
	API    string `toml:"api"`
	KeyEnv string `toml:"key_env"`
	// Auth is x-api-key or bearer. It matters to the messages API only.
	Auth  string `toml:"auth"`
	Model string `toml:"model"`

	Name, Title string `toml:"-"`
	// OtherKeyEnv is a second name for the key. TokenEnv holds a bearer token, and URLEnv another address.
	OtherKeyEnv, TokenEnv, URLEnv string `toml:"-"`
	// ChatPath is where the same host speaks Chat Completions, which may list models when Messages does not.
	ChatPath string `toml:"-"`
	// Site is where a person finds the provider's models.
	Site string `toml:"-"`
	// Local says that users run this server themselves.
	Local bool `toml:"-"`
	// Original marks the presets that every release has had. A user's config may use any other name for its own ends.
	Original bool `toml:"-"`
}

// A Family is a line of models that make the same demands on a request.
type Family int

// A model of no family makes no demands that helve knows in advance.
const (
	// Claude takes adaptive thinking, and holds back a call's arguments unless it is asked to stream them.
	Claude Family = iota + 1
	// KeepsThinking wants the thinking of every earlier call back, whichever of its maker's models made it.
	KeepsThinking
	// Gemini wants a signature with every earlier call.
	Gemini
)

// A Model is what helve knows of one model. The zero value is an unknown one.
type Model struct {
	ID     string
	Family Family
	// Window and Output are the largest context and the longest reply, in tokens.
	Window, Output int
	Price          *Price
}

// Find returns the model of that name, however a gateway spells it.
func Find(name string) Model {
	wanted := plainName(name)
	for _, m := range models {
		if plainName(m.ID) == wanted {
			return m
		}
	}
	return Model{}
}

// plainName makes "anthropic/claude-sonnet-5.6:beta" and "us.anthropic.claude-sonnet-5-6-v1:0" the same.
func plainName(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	if _, rest, found := strings.Cut(name, "anthropic."); found {
		name = rest
	}
	if end := strings.IndexAny(name, ":@["); end >= 0 {
		name = name[:end]
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, "-v1"), "-latest")
	const date = len("-20260101")
	if at := len(name) - date; at > 0 && strings.HasPrefix(name[at:], "-20") {
		name = name[:at]
	}
	return strings.ReplaceAll(name, ".", "-")
}

// ReplyLimit is the default limit on one reply of the model at that address.
func (m Model) ReplyLimit(baseURL string) int {
	if m.ID == "" && baseURL != AnthropicURL && baseURL != OpenAIURL {
		return ModestReply
	}
	return min(RoomyReply, cmp.Or(m.Output, RoomyReply))
}

// A Price is in dollars per million tokens.
type Price struct {
	Input      float64 `toml:"input"`
	Output     float64 `toml:"output"`
	CacheRead  float64 `toml:"cache_read"`
	CacheWrite float64 `toml:"cache_write"`

	// A request whose prompt has more than longPrompt tokens costs longFactor times as much.
	longPrompt int
	longFactor float64
}

// Of returns what one request cost, in dollars. A cache price that is not set follows from the price of input.
func (p Price) Of(u helve.Usage) float64 {
	cost := float64(u.Input)*p.Input + float64(u.Output)*p.Output
	cost += float64(u.CacheRead) * cmp.Or(p.CacheRead, p.Input/10)
	cost += float64(u.CacheWrite) * cmp.Or(p.CacheWrite, p.Input*1.25)
	if p.longPrompt > 0 && u.Total()-u.Output > p.longPrompt {
		cost *= p.longFactor
	}
	return cost / 1e6
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(base string) bool {
	u, err := url.Parse(base)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}
