package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/files"
)

// minKey is the length from which a key is real, and not a word such as "ollama" that output may hold by chance.
const minKey = 16

// ErrNoKey is wrapped by the error of settings that lack a key.
var ErrNoKey = errors.New("no API key")

// chooseEndpoint picks the provider, and leaves in each layer only what is meant for it, so that no key goes astray.
func (s *Settings) chooseEndpoint(layers []*layer, known map[string]catalog.Provider) error {
	name := ""
	for _, l := range layers {
		if _, ok := known[l.Provider]; !ok && l.Provider != "" {
			return fmt.Errorf("%s: %q is not one of %s", l.source("provider"), l.Provider, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		name = cmp.Or(name, l.Provider)
	}
	inferred := inferProvider(layers)
	s.Endpoint = known[cmp.Or(name, inferred)]

	owner, credited := "", false
	for i, l := range slices.Backward(layers) {
		for _, key := range append([]string{l.APIKey, l.AuthToken}, l.valuesOf(s.KeyNames)...) {
			if len(key) >= minKey && !l.unfilled {
				s.Keys = append(s.Keys, key)
			}
		}
		if owner = cmp.Or(l.Provider, owner); l.variables != nil {
			if err := l.interpret(s.Endpoint); err != nil {
				return err
			}
		} else if i > 0 && cmp.Or(owner, inferred) != s.Endpoint.Name {
			l.BaseURL, l.API, l.APIKey, l.AuthToken, l.Model = "", "", "", "", ""
		}
	}
	// One credential is sent: that of the highest layer, and its key before its token.
	for _, l := range layers {
		if l.credential = cmp.Or(l.APIKey, l.AuthToken); credited {
			l.APIKey, l.AuthToken = "", ""
		} else if l.APIKey != "" {
			l.AuthToken = ""
		}
		if l.unfilled && !credited {
			s.unfilledKey = l.credential != ""
		}
		credited = credited || l.credential != ""
	}
	return nil
}

// inferProvider is anthropic, unless only OpenAI's variables are set.
func inferProvider(layers []*layer) string {
	set := func(p catalog.Provider) bool {
		return slices.ContainsFunc(layers, func(l *layer) bool {
			return !l.unfilled && cmp.Or(l.valuesOf([]string{p.KeyEnv, p.TokenEnv, p.URLEnv})...) != ""
		})
	}
	keyInConfig := slices.ContainsFunc(layers, func(l *layer) bool { return l.Provider == "" && l.APIKey+l.AuthToken != "" })
	if !keyInConfig && !set(catalog.Providers[0]) && set(catalog.Providers[1]) {
		return catalog.Providers[1].Name
	}
	return catalog.Providers[0].Name
}

// reviewDotenv says what the .env file overrides, and asks for trust if it sends requests to another machine.
func (s *Settings) reviewDotenv(file *layer, below []*layer) {
	if file.dotenv == "" {
		return
	}
	var model, credential, baseURL string
	for _, l := range below {
		model, credential, baseURL = cmp.Or(model, l.Model), cmp.Or(credential, l.credential), cmp.Or(baseURL, l.BaseURL)
	}
	var overridden []string
	for _, c := range [][3]string{
		{"api_key", file.APIKey, credential}, {"auth_token", file.AuthToken, credential}, {"base_url", file.BaseURL, baseURL}, {"model", file.Model, model},
	} {
		if s.Sources[c[0]] == file.source(c[0]) && c[2] != "" && c[1] != c[2] {
			overridden = append(overridden, strings.Fields(file.source(c[0]))[0])
		}
	}
	if overridden != nil {
		s.Notices = append(s.Notices, fmt.Sprintf("%s overrides what is set elsewhere for %s", file.dotenv, strings.Join(overridden, ", ")))
	}

	own := strings.TrimRight(cmp.Or(baseURL, s.Endpoint.BaseURL), "/")
	if s.Sources["base_url"] == file.source("base_url") && !catalog.IsLoopback(s.BaseURL) && strings.TrimRight(s.BaseURL, "/") != own {
		s.require(Request{File: file.dotenv, Blocking: true, Content: s.Destination(), key: files.Key("url", s.Endpoint.Name, s.BaseURL)})
	}
}

// KeySource says where the credential that is sent was set, or returns "" if there is none.
func (s *Settings) KeySource() string { return cmp.Or(s.Sources["api_key"], s.Sources["auth_token"]) }

// Destination says where requests go, and with which credential.
func (s *Settings) Destination() string {
	return fmt.Sprintf("Requests go to %s, with %s.", Redacted(s.BaseURL), cmp.Or(s.KeySource(), "no credential"))
}

// Reachable returns an error unless requests may be sent to the endpoint.
func (s *Settings) Reachable() error {
	for _, r := range s.Untrusted {
		if r.Blocking {
			return fmt.Errorf("%s sets the model's address. %s If you trust that, run: helve trust", r.File, r.Content)
		}
	}
	if s.BaseURL == "" {
		return fmt.Errorf("the provider %s has no base_url; set one in its table", s.Provider)
	}
	if name := missingVariable(s.BaseURL); name != "" {
		return fmt.Errorf("the provider %s needs %s in the environment, or its whole address as --base-url", s.Provider, name)
	}
	// A gateway may take any key at all, but a provider's own address never takes a placeholder.
	if s.unfilledKey && s.BaseURL == s.Endpoint.BaseURL && s.Endpoint.Site != "" && !s.Local() {
		return fmt.Errorf("%w: %s is still a placeholder; put your key there", ErrNoKey, s.KeySource())
	}
	if s.KeySource() != "" || s.Endpoint.KeyEnv == "" || catalog.IsLoopback(s.BaseURL) {
		return nil
	}
	hint := "`helve demo` needs none"
	for _, p := range slices.Backward(catalog.Providers) {
		if p.KeyEnv != "" && os.Getenv(p.KeyEnv) != "" {
			hint = fmt.Sprintf("to use your %s, pass --provider %s", p.KeyEnv, p.Name)
		}
	}
	return fmt.Errorf("%w: set %s in the environment or in a .env file; %s", ErrNoKey, s.Endpoint.KeyEnv, hint)
}

// Ready returns an error unless a model can be asked.
func (s *Settings) Ready() error {
	if err := s.Reachable(); err != nil || s.Model != "" {
		return err
	}
	return fmt.Errorf("the provider %s has no default model: pass --model or set %s; `helve models` lists them", s.Provider, modelEnv)
}
