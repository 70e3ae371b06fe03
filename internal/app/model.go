package app

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/probe"
	"github.com/helve/helve/internal/small"
	"github.com/helve/helve/provider/anthropic"
	"github.com/helve/helve/provider/openai"
)

const (
	headStart = 5 * time.Millisecond
	// tightWindow is the size under which a server that truncates is worth a warning.
	tightWindow = 16_000
)

// A chosenModel is the model in use, and what is known of it.
type chosenModel struct {
	helve.Model
	settings config.Settings
	facts    probe.Facts
	// met says that the server has been asked for the facts, if it is one that has any.
	met bool
	// prepare starts the work that can wait for the model's first reply.
	prepare func()
	warned  bool
}

// SetModel changes the model from the next turn on.
func (a *App) SetModel(name string) {
	a.Settings.Model = name
	chosen := &chosenModel{Model: a.Model, settings: *a.Settings, prepare: func() {}}
	if a.Model == nil {
		chosen.Model = newModel(a.Settings)
		// This waits a moment, so that the first request leaves at once.
		chosen.prepare = sync.OnceFunc(func() { time.AfterFunc(headStart, func() { a.warm(&chosen.settings) }) })
	}
	chosen.Model = a.meter.Wrap(chosen.Model, name)
	a.chosen = chosen
	a.compactor.Window.Store(int64(cmp.Or(a.Settings.ContextWindow, catalog.Find(name).Window)))
	a.compactor.Next = helve.ModelFunc(a.ask)
}

// ask sends a request that has been fitted to the window.
func (a *App) ask(ctx context.Context, r helve.Request) (helve.Message, error) {
	c := a.chosen
	c.prepare()
	if used, _ := a.Context(); c.facts.Truncates && c.facts.Window > 0 && used > c.facts.Window && !c.warned {
		c.warned = true
		a.Emit.Notify(fmt.Sprintf("this request has about %s tokens. %s", limits.Count(used), c.truncation()))
	}
	if c.writesCalls() {
		return small.AsText(c, c.facts.NoTools).Generate(ctx, r)
	}
	return c.Generate(ctx, r)
}

func (a *App) warm(s *config.Settings) {
	if a.Mode() != permission.ReadOnly {
		a.tracker.Warm(a.background)
	}
	if a.compactor.Window.Load() > 0 {
		return
	}
	models, _ := serverOf(s).Models(a.background, s.Endpoint.ChatPath)
	for _, m := range models {
		if m.ID == s.Model || len(models) == 1 { // A server of one model answers to any name.
			a.compactor.Window.CompareAndSwap(0, int64(m.Window))
		}
	}
}

// meetModel asks a local server about its model, once, and tells the user what follows from that.
func (a *App) meetModel(ctx context.Context) {
	c, s := a.chosen, &a.chosen.settings
	// A hosted model that the user named is behind a gateway, even if that runs on this machine.
	gateway := !s.Endpoint.Local && s.Sources["model"] != "" && catalog.Find(s.Model).ID != ""
	if c.met || a.Model != nil || !s.Local() || gateway {
		return
	}
	facts, err := serverOf(s).Local(ctx, s.Model, a.Emit.Notify)
	if err != nil {
		return // The request that follows reports it, and the next turn asks again.
	}
	c.facts, c.met = facts, ctx.Err() == nil
	if facts.Window > 0 {
		a.compactor.Window.Store(int64(min(facts.Window, cmp.Or(s.ContextWindow, facts.Window))))
	}
	if facts.Truncates && facts.Window > 0 && facts.Window < max(tightWindow, s.ContextWindow) {
		a.Emit.Notify(c.truncation())
	}
	if reason := c.whyHelped(); reason != "" && s.SmallModel == nil {
		a.Emit.Notify(reason + "; --small-model=false turns that off")
	}
}

func (c *chosenModel) truncation() string {
	return fmt.Sprintf("Ollama gives this model a window of %d tokens, and drops what does not fit, the task first. "+
		"helve shortens the conversation to fit; for real work, start Ollama with OLLAMA_CONTEXT_LENGTH=32768 or more",
		c.facts.Window)
}

// isSmall reports whether the model gets a shorter prompt, fewer tools and a briefing.
func (c *chosenModel) isSmall() bool {
	if c.settings.SmallModel != nil {
		return *c.settings.SmallModel
	}
	if c.facts.Parameters > 0 {
		return c.facts.Parameters < small.MaxParameters
	}
	return c.facts.NoCalls
}

// writesCalls reports whether calls travel as text. A large model with a poor template gets only this help.
func (c *chosenModel) writesCalls() bool {
	return c.facts.NoCalls && (c.settings.SmallModel == nil || *c.settings.SmallModel)
}

func (c *chosenModel) whyHelped() string {
	const (
		focus  = "small-model mode is on, with a short prompt and four tools"
		asText = "the model's chat template cannot call tools, so calls travel as text"
	)
	switch {
	case c.isSmall() && c.writesCalls():
		return asText + ", and " + focus
	case c.isSmall():
		return fmt.Sprintf("the model has %.1f billion parameters, so %s", c.facts.Parameters/1e9, focus)
	case c.writesCalls():
		return asText
	}
	return ""
}

// serverOf returns the endpoint with the key as it wants it: for x-api-key, or as a bearer token.
func serverOf(s *config.Settings) probe.Server {
	server := probe.Server{BaseURL: s.BaseURL, API: s.API, APIKey: s.APIKey, Bearer: s.AuthToken}
	if s.API != "messages" || s.Endpoint.Auth == "bearer" {
		server.APIKey, server.Bearer = "", cmp.Or(s.APIKey, s.AuthToken)
	}
	return server
}

func newModel(s *config.Settings) helve.Model {
	server := serverOf(s)
	if s.API != "messages" {
		return openai.New(openai.Config{
			APIKey: server.Bearer, BaseURL: s.BaseURL, Model: s.Model, API: s.API,
			Effort: s.Effort, MaxTokens: s.MaxTokens, Temperature: s.Temperature,
			IdleTimeout: s.StreamIdleTimeout.Duration, OutageTimeout: s.OutageTimeout.Duration,
		})
	}
	return anthropic.New(anthropic.Config{
		APIKey: server.APIKey, AuthToken: server.Bearer, BaseURL: s.BaseURL, Model: s.Model,
		Effort: s.Effort, MaxTokens: s.MaxTokens, Temperature: s.Temperature,
		IdleTimeout: s.StreamIdleTimeout.Duration, OutageTimeout: s.OutageTimeout.Duration,
	})
}
