package config

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/helve/helve/internal/catalog"
)

const modelEnv = "MODEL_ID"

// providers returns the presets, with what the config adds to them or changes in them.
func providers(configured map[string]catalog.Provider) map[string]catalog.Provider {
	all := map[string]catalog.Provider{}
	for _, p := range catalog.Providers {
		p.BaseURL = os.Expand(p.BaseURL, hostLabel)
		all[p.Name] = p
	}
	for name, c := range configured {
		p, preset := all[name]
		// A table with its own address may be older than the preset of that name, and keeps its meaning.
		if !preset || !p.Original && c.BaseURL != "" {
			p = catalog.Provider{Name: name, API: "chat"}
		}
		if c.KeyEnv != "" {
			p.KeyEnv, p.OtherKeyEnv = c.KeyEnv, ""
		}
		p.BaseURL, p.API = cmp.Or(c.BaseURL, p.BaseURL), cmp.Or(c.API, p.API)
		p.Auth, p.Model = cmp.Or(c.Auth, p.Auth), cmp.Or(c.Model, p.Model)
		all[name] = p
	}
	return all
}

// hostLabel returns a variable's value if it can be one part of a host's name, and otherwise leaves its place open.
func hostLabel(name string) string {
	value := strings.ToLower(strings.TrimSpace(os.Getenv(name)))
	if value == "" || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return "${" + name + "}"
	}
	return value
}

// missingVariable returns the variable that a preset's address still needs, or "".
func missingVariable(baseURL string) string {
	_, rest, _ := strings.Cut(baseURL, "${")
	name, _, _ := strings.Cut(rest, "}")
	return name
}

// KeyNames lists the variables that hold the keys of the presets and of the given providers.
func KeyNames(configured map[string]catalog.Provider) []string {
	return keyNamesOf(append(slices.Collect(maps.Values(configured)), catalog.Providers...)...)
}

func keyNamesOf(providers ...catalog.Provider) []string {
	var names []string
	for _, p := range providers {
		names = append(names, p.KeyEnv, p.OtherKeyEnv, p.TokenEnv)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Local reports whether the user runs the server: on this machine, or as one of the local presets.
func (s *Settings) Local() bool { return s.Endpoint.Local || catalog.IsLoopback(s.BaseURL) }

// Redacted returns a URL less its password.
func Redacted(base string) string {
	if u, err := url.Parse(base); err == nil {
		return u.Redacted()
	}
	return base
}
