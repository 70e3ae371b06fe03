package config

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
)

// A Provider is where requests go, and how its key is found and sent.
type Provider struct {
	BaseURL string `toml:"base_url"`
	// API is messages, chat or responses. Empty means OpenAI's, chosen by the URL.
	API    string `toml:"api"`
	KeyEnv string `toml:"key_env"`
	// Auth is x-api-key or bearer. It matters to the messages API only.
	Auth  string `toml:"auth"`
	Model string `toml:"model"`

	Name  string `toml:"-"`
	Title string `toml:"-"`

	tokenEnv, urlEnv string
}

// Presets are the providers that helve knows by name.
var Presets = []Provider{
	{Name: "anthropic", Title: "Anthropic", BaseURL: "https://api.anthropic.com", API: "messages", KeyEnv: "ANTHROPIC_API_KEY", Model: "claude-sonnet-5-6",
		tokenEnv: "ANTHROPIC_AUTH_TOKEN", urlEnv: "ANTHROPIC_BASE_URL"},
	{Name: "openai", Title: "OpenAI", BaseURL: "https://api.openai.com/v1", KeyEnv: "OPENAI_API_KEY", Model: "gpt-6.2-sol", urlEnv: "OPENAI_BASE_URL"},
	{Name: "deepseek", Title: "DeepSeek", BaseURL: "https://api.deepseek.com/anthropic", API: "messages", KeyEnv: "DEEPSEEK_API_KEY", Model: "deepseek-flash"},
	{Name: "kimi", Title: "Kimi", BaseURL: "https://api.moonshot.ai/anthropic", API: "messages", KeyEnv: "MOONSHOT_API_KEY", Auth: "bearer"},
	{Name: "glm", Title: "GLM", BaseURL: "https://api.z.ai/api/anthropic", API: "messages", KeyEnv: "ZAI_API_KEY", Auth: "bearer"},
	{Name: "minimax", Title: "MiniMax", BaseURL: "https://api.minimax.io/anthropic", API: "messages", KeyEnv: "MINIMAX_API_KEY"},
	{Name: "qwen", Title: "Qwen", BaseURL: "https://dashscope-intl.aliyuncs.com/apps/anthropic", API: "messages", KeyEnv: "DASHSCOPE_API_KEY"},
	{Name: "openrouter", Title: "OpenRouter", BaseURL: "https://openrouter.ai/api", API: "messages", KeyEnv: "OPENROUTER_API_KEY", Auth: "bearer"},
	{Name: "ollama", Title: "Ollama", BaseURL: "http://localhost:11434", API: "messages"},
	{Name: "llamacpp", Title: "llama.cpp", BaseURL: "http://localhost:8080", API: "messages", Model: "default"},
}

const modelEnv = "MODEL_ID"

// providers returns the presets, with what the config adds to them or changes in them.
func providers(configured map[string]Provider) map[string]Provider {
	all := map[string]Provider{}
	for _, p := range Presets {
		all[p.Name] = p
	}
	for name, c := range configured {
		p, preset := all[name]
		if !preset {
			p.API = "chat"
		}
		p.Name, p.BaseURL, p.API = name, cmp.Or(c.BaseURL, p.BaseURL), cmp.Or(c.API, p.API)
		p.KeyEnv, p.Auth, p.Model = cmp.Or(c.KeyEnv, p.KeyEnv), cmp.Or(c.Auth, p.Auth), cmp.Or(c.Model, p.Model)
		all[name] = p
	}
	return all
}

// KeyNames lists the variables that hold the keys of the presets and of the given providers.
func KeyNames(configured map[string]Provider) []string {
	var names []string
	for _, p := range append(slices.Collect(maps.Values(configured)), Presets...) {
		names = append(names, p.KeyEnv, p.tokenEnv)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// IsLoopback reports whether a URL names this machine.
func IsLoopback(base string) bool {
	u, err := url.Parse(base)
	return err == nil && (strings.EqualFold(u.Hostname(), "localhost") || net.ParseIP(u.Hostname()).IsLoopback())
}

// Redacted returns a URL less its password.
func Redacted(base string) string {
	if u, err := url.Parse(base); err == nil {
		return u.Redacted()
	}
	return base
}
