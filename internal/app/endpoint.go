package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/answer"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/probe"
	"github.com/helve/helve/internal/wire"
)

const (
	hostedTrial = time.Minute
	localTrial  = 5 * time.Minute
	// trialTokens leaves a model room to think before its call.
	trialTokens = 2000
)

// try sends one request, to learn whether the address, the key and the model's name are right.
func try(ctx context.Context, s *config.Settings, model helve.Model, r helve.Request) (helve.Message, error) {
	wait := hostedTrial
	if s.Local() {
		wait = localTrial
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	reply, err := model.Generate(ctx, r)
	if errors.Is(err, context.DeadlineExceeded) {
		return reply, fmt.Errorf("%s did not answer in %s", config.Redacted(s.BaseURL), wait)
	}
	return reply, advise(s, err)
}

// Check asks the model for a few tokens.
func Check(ctx context.Context, s *config.Settings) error {
	if err := s.Ready(); err != nil {
		return err
	}
	_, err := try(ctx, s, newModel(s), helve.Request{Messages: []helve.Message{helve.UserMessage("Say OK.")}, MaxTokens: 16})
	return err
}

// TryCall asks the model for one call of a tool that does nothing, and says in a sentence how that went.
func (a *App) TryCall(ctx context.Context) (string, error) {
	if err := a.Settings.Ready(); err != nil {
		return "", err
	}
	a.meetModel(ctx)
	a.chosen.prepare = func() {} // No turn follows.
	type pingInput struct {
		Word string `json:"word"`
	}
	ping := helve.NewTool("ping", "Send a word.", func(context.Context, pingInput) (string, error) { return "", nil })
	native := false
	model := answer.ReadCalls(helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		reply, err := a.ask(ctx, r)
		native = len(reply.Calls()) > 0
		return reply, err
	}))
	reply, err := try(ctx, a.Settings, model, helve.Request{
		Tools:     []helve.Tool{ping},
		Messages:  []helve.Message{helve.UserMessage(`Call the tool ping with the word "hello".`)},
		MaxTokens: trialTokens,
	})
	called := len(reply.Calls()) > 0
	switch {
	case err != nil:
		return "", err
	case a.chosen.facts.NoCalls && called:
		return "the model's chat template cannot call tools, but the model wrote a call as text, and helve can run those", nil
	case a.chosen.facts.NoCalls:
		return "the model's chat template cannot call tools, and the model wrote no call as text either. " +
			"It cannot work on files; choose another model or template", nil
	case native:
		return "the model made one", nil
	case called:
		return "the server reads no tool calls, but the model wrote one as text, and helve can run those", nil
	}
	return fmt.Sprintf("the model did not make a tool call when asked, and said %.80q. "+
		"It may be unable to work on files; choose a model and a chat template that can call tools", reply.Text()), nil
}

// Models lists what the endpoint offers. If it has no list, the error says where to look.
func Models(ctx context.Context, s *config.Settings) ([]probe.Listed, error) {
	models, err := serverOf(s).Models(ctx, s.Endpoint.ChatPath)
	if models != nil {
		return models, nil
	}
	where := "see " + cmp.Or(s.Endpoint.Site, "the provider's documentation")
	if s.Endpoint.Model != "" {
		where += ". The default is " + s.Endpoint.Model
	}
	e, answered := errors.AsType[*wire.Error](err)
	if err == nil || answered && (e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed) {
		return nil, fmt.Errorf("%s lists no models; %s", config.Redacted(s.BaseURL), where)
	}
	return nil, fmt.Errorf("%w\nFor the models, %s", advise(s, err), where)
}

// Describe returns the cells that describe a model. The catalogue adds what the server leaves out.
func Describe(m probe.Listed) []string {
	row, known := []string{m.ID}, catalog.Find(m.ID)
	if window := cmp.Or(m.Window, known.Window); window > 0 {
		row = append(row, limits.Count(window)+" tokens")
	}
	if output := cmp.Or(m.Output, known.Output); output > 0 {
		row = append(row, limits.Count(output)+" out")
	}
	if m.Retires != "" {
		row = append(row, "retires "+m.Retires)
	}
	return row
}
