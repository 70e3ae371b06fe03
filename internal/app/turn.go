package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/report"
)

// An Outcome is how a turn ended.
type Outcome struct {
	Answer   string
	Requests int
	// Err wraps helve.ErrStop if a limit was reached, and context.Canceled after an interruption.
	Err error
}

// Turn gives the model a message, and runs the loop until it answers.
func (a *App) Turn(ctx context.Context, message helve.Message) (o Outcome) {
	if o.Err = a.log.Append(ctx, message); o.Err != nil {
		return o
	}
	agent := helve.Agent{System: a.system, Tools: a.Tools, Middleware: a.middleware(),
		Model: report.Model(limits.Turns(a.model, a.Settings.MaxTurns, &o.Requests), a.Emit)}
	reply, err := agent.Run(ctx, a.log)
	o.Answer, o.Err = strings.TrimRight(reply.Text(), "\n"), advise(a.Settings, err)
	if reply.Stop == helve.Cut {
		o.Err = fmt.Errorf("%w: the answer was cut off by the token limit; raise --max-tokens, or ask to go on", helve.ErrStop)
	}
	return o
}

// Call runs one tool just as if a model had called it.
func (a *App) Call(ctx context.Context, name, input string) helve.Result {
	return a.call(ctx, name, input, a.middleware())
}

func (a *App) call(ctx context.Context, name, input string, middleware []func(helve.Tool) helve.Tool) (result helve.Result) {
	reply := helve.Message{Blocks: []helve.Block{{Type: helve.CallBlock, ID: "direct_" + rand.Text()[:8], Name: name, Text: input}}}
	agent := helve.Agent{Tools: a.Tools, Middleware: middleware, Model: helve.ModelFunc(func(context.Context, helve.Request) (helve.Message, error) {
		defer func() { reply = helve.Message{} }() // the second reply ends the run
		return reply, nil
	})}
	session := helve.Memory{helve.UserMessage(name)}
	if _, err := agent.Run(ctx, &session); len(session) < 3 {
		return result.WithError(err)
	}
	blocks := session[2].Blocks
	return helve.Result{Text: blocks[0].Text, IsError: blocks[0].IsError, Images: blocks[1:]}
}

// Leaves reports whether a line ends a conversation.
func Leaves(line string) bool {
	line = strings.TrimSpace(line)
	return strings.EqualFold(line, "q") || strings.EqualFold(line, "exit") || line == "/exit"
}

// Explain words an outcome's error for the user.
func Explain(err error) string {
	if errors.Is(err, context.Canceled) {
		return "interrupted"
	}
	return err.Error()
}
