package probe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/helve/helve/internal/wire"
)

const (
	// localWait is for a question that a local server answers from memory, and loadWait for loading a model.
	localWait = 3 * time.Second
	loadWait  = 15 * time.Minute
	loadPoll  = 500 * time.Millisecond
)

// Facts are what a local server says of the model that it runs. A zero field means that it did not say.
type Facts struct {
	Window     int
	Parameters float64
	// NoCalls says that the chat template cannot show the model its calls, so the server reads none either.
	// NoTools says that it cannot even show the tools.
	NoCalls, NoTools bool
	// Truncates says that the server drops the oldest messages of a long prompt in silence.
	Truncates bool
}

// Local asks llama.cpp's questions and then Ollama's. Its error says that no server answered at all.
func (s Server) Local(ctx context.Context, model string, notify func(string)) (Facts, error) {
	props, err := s.propsOnceLoaded(ctx, notify)
	if _, answered := errors.AsType[*wire.Error](err); err != nil && !answered {
		return Facts{}, err
	}
	if props.Get("default_generation_settings").Exists() || props.Get("chat_template_caps").Exists() {
		return s.llamaCpp(ctx, model, props), nil
	}
	// Nothing is posted until the server has shown itself to be Ollama.
	if running, _ := s.ask(ctx, localWait, s.root()+"/api/ps", nil); running.Get("models").Exists() {
		return s.ollama(ctx, model, running), nil
	}
	return Facts{}, nil
}

func (s Server) propsOnceLoaded(ctx context.Context, notify func(string)) (gjson.Result, error) {
	for began, told := time.Now(), false; ; told = true {
		props, err := s.ask(ctx, localWait, s.root()+"/props", nil)
		e, answered := errors.AsType[*wire.Error](err)
		loading := answered && e.Status == http.StatusServiceUnavailable && e.Says("loading model")
		if !loading || time.Since(began) > loadWait {
			return props, err
		}
		if !told {
			notify("waiting for the server to load its model")
		}
		select {
		case <-time.After(loadPoll):
		case <-ctx.Done():
			return props, ctx.Err()
		}
	}
}

func (s Server) llamaCpp(ctx context.Context, model string, props gjson.Result) Facts {
	if props.Get("role").Str == "router" {
		props, _ = s.ask(ctx, loadWait, s.root()+"/props?model="+url.QueryEscape(model), nil)
	}
	facts := Facts{
		Window:  firstNumber(props, "default_generation_settings.n_ctx", "n_ctx"),
		NoCalls: props.Get("chat_template_caps.supports_tool_calls").Type == gjson.False,
		NoTools: props.Get("chat_template_caps.supports_tools").Type == gjson.False,
	}
	facts.NoCalls = facts.NoCalls || facts.NoTools
	list, _ := s.ask(ctx, localWait, s.root()+"/v1/models", nil)
	models := list.Get("data").Array()
	for _, m := range models {
		if m.Get("id").Str == model || len(models) == 1 { // A server of one model answers to any name.
			facts.Parameters = m.Get("meta.n_params").Float()
		}
	}
	return facts
}

func (s Server) ollama(ctx context.Context, model string, running gjson.Result) Facts {
	shown, _ := s.ask(ctx, localWait, s.root()+"/api/show", wire.Object{"model": model})
	loaded := loadedModel(running, model)
	// The window is chosen when the model loads, which the first request would have to wait for in any case.
	if !loaded.Exists() && shown.Get("details").Exists() && !shown.Get("remote_host").Exists() {
		_, _ = s.ask(ctx, loadWait, s.root()+"/api/generate", wire.Object{"model": model, "stream": false})
		running, _ = s.ask(ctx, localWait, s.root()+"/api/ps", nil)
		loaded = loadedModel(running, model)
	}
	capabilities := shown.Get("capabilities").Array()
	hasTools := slices.ContainsFunc(capabilities, func(c gjson.Result) bool { return c.Str == "tools" })
	size := cmp.Or(shown.Get("details.parameter_size").Str, loaded.Get("details.parameter_size").Str)
	return Facts{
		Window:     int(loaded.Get("context_length").Int()),
		Parameters: parameters(size),
		NoCalls:    len(capabilities) > 0 && !hasTools,
		NoTools:    len(capabilities) > 0 && !hasTools,
		Truncates:  true,
	}
}

func loadedModel(running gjson.Result, model string) gjson.Result {
	plain := func(name string) string { return strings.TrimSuffix(strings.ToLower(name), ":latest") }
	for _, m := range running.Get("models").Array() {
		if plain(cmp.Or(m.Get("name").Str, m.Get("model").Str)) == plain(model) {
			return m
		}
	}
	return gjson.Result{}
}

// parameters reads a size such as "3.1B".
func parameters(size string) float64 {
	for suffix, unit := range map[string]float64{"M": 1e6, "B": 1e9, "T": 1e12} {
		if number, ok := strings.CutSuffix(strings.ToUpper(size), suffix); ok {
			count, _ := strconv.ParseFloat(number, 64)
			return count * unit
		}
	}
	return 0
}
