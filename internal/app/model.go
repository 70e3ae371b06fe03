package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/wire"
	"github.com/helve/helve/provider/anthropic"
	"github.com/helve/helve/provider/openai"
)

const headStart = 5 * time.Millisecond

// windows are those of the models that helve knows, as of 2026-12-25.
var windows = map[string]int{
	"claude-opus-5-6": 1_000_000, "claude-sonnet-5-6": 1_000_000, "claude-fable-5-2": 1_000_000, "claude-haiku-5-5": 1_000_000,
}

// SetModel changes the model from the next turn on.
func (a *App) SetModel(name string) {
	a.Settings.Model = name
	model := a.Model
	if model == nil {
		model = newModel(a.Settings)
	}
	model = a.meter.Wrap(model, name)
	a.compactor.Window.Store(int64(cmp.Or(a.Settings.ContextWindow, windows[name])))
	settings := *a.Settings
	// What can wait for the model's thinking does, so that the first request leaves at once.
	prepare := sync.OnceFunc(func() {
		time.AfterFunc(headStart, func() {
			if a.Mode() != permission.ReadOnly {
				a.tracker.Warm(a.background)
			}
			a.learnWindow(&settings)
		})
	})
	a.compactor.Next = helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		if a.Model == nil {
			prepare()
		}
		return model.Generate(ctx, r)
	})
}

func (a *App) learnWindow(s *config.Settings) {
	if a.compactor.Window.Load() > 0 {
		return
	}
	models, _ := Models(a.background, s)
	for _, m := range models {
		if m.ID == s.Model || len(models) == 1 { // a server of one model answers to any name
			a.compactor.Window.CompareAndSwap(0, int64(m.Window))
		}
	}
}

// credentials returns the key as the endpoint wants it: for x-api-key, or as a bearer token.
func credentials(s *config.Settings) (apiKey, bearer string) {
	if s.API != "messages" || s.Endpoint.Auth == "bearer" {
		return "", cmp.Or(s.APIKey, s.AuthToken)
	}
	return s.APIKey, s.AuthToken
}

func newModel(s *config.Settings) helve.Model {
	apiKey, bearer := credentials(s)
	if s.API != "messages" {
		return openai.New(openai.Config{APIKey: bearer, BaseURL: s.BaseURL, Model: s.Model, API: s.API,
			Effort: s.Effort, MaxTokens: s.MaxTokens, IdleTimeout: s.StreamIdleTimeout.Duration})
	}
	return anthropic.New(anthropic.Config{APIKey: apiKey, AuthToken: bearer, BaseURL: s.BaseURL, Model: s.Model,
		Effort: s.Effort, MaxTokens: s.MaxTokens, IdleTimeout: s.StreamIdleTimeout.Duration})
}

// advise adds to a failure what the user can do about it.
func advise(s *config.Settings, err error) error {
	address := fmt.Sprintf("%s (from %s)", config.Redacted(s.BaseURL), cmp.Or(s.Sources["base_url"], "the provider "+s.Provider))
	e, answered := errors.AsType[*wire.Error](err)
	_, unsent := errors.AsType[*url.Error](err)
	_, dropped := errors.AsType[*net.OpError](err)
	var advice string
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case !answered && (unsent || dropped):
		advice = "Check that a server is running at " + address + ", and any proxy in HTTPS_PROXY or HTTP_PROXY."
	case !answered:
		return err
	case e.Status == http.StatusUnauthorized && s.KeySource() == "":
		advice = fmt.Sprintf("%s wants a key: set %s.", address, cmp.Or(s.Endpoint.KeyEnv, "api_key in the config"))
	case e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden:
		advice = fmt.Sprintf("Check %s, and that it is meant for %s.", s.KeySource(), address)
	case unknownModel(e, s.Model):
		advice = fmt.Sprintf("The model %q (from %s) is unknown or retired. Set MODEL_ID or --model to a current one, such as %s; `helve models` lists them.",
			s.Model, cmp.Or(s.Sources["model"], "the defaults"), cmp.Or(s.Endpoint.Model, "one that the server has"))
	case e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed:
		advice = fmt.Sprintf("Nothing answers at %s. Check the base URL %s.", e.URL, address)
	case e.Mentions("max_tokens", "max_completion_tokens", "max_output_tokens"):
		advice = "Set a lower --max-tokens."
	default:
		return err
	}
	return fmt.Errorf("%w\n%s", err, advice)
}

func unknownModel(e *wire.Error, model string) bool {
	if e.Status == http.StatusNotFound {
		return e.Mentions("model", strings.ToLower(model))
	}
	return e.Status == http.StatusBadRequest && e.Mentions("model") &&
		e.Mentions("not exist", "not found", "unknown model", "invalid model", "not a valid model", "retired", "deprecated", "supported api model")
}
