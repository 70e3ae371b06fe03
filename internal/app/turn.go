package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/report"
	"github.com/helve/helve/internal/undo"
)

// An Outcome is how a turn ended.
type Outcome struct {
	Answer   string
	Requests int
	// Changed lists the files that the turn changed.
	Changed []string
	// Err wraps helve.ErrStop if a limit was reached, and context.Canceled after an interruption.
	Err error
}

// Turn gives the model a message, and runs the loop until it answers.
func (a *App) Turn(ctx context.Context, message helve.Message) (o Outcome) {
	var s helve.Session = a.log
	if a.Model != nil {
		s = &a.memory
	}
	s = a.interjecting(limits.Circles(s, a.Emit.Notify))
	if a.Until != "" {
		s = limits.Until(s, a.Until, a.check)
	}
	if note := undo.TakeNote(a.log.ID); note != "" {
		message.Blocks = append(limits.Note(note).Blocks, message.Blocks...)
	}
	for _, earlier := range append(a.inbox.take(), message) {
		if o.Err = s.Append(ctx, earlier); o.Err != nil {
			return o
		}
	}

	a.tracker.Begin(a.log.ID)
	agent := helve.Agent{System: a.system, Tools: a.Tools, Middleware: a.middleware(),
		Model: report.Model(limits.Turns(&a.compactor, a.Settings.MaxTurns, &o.Requests), a.Emit)}
	reply, err := agent.Run(ctx, s)
	if reply.Stop == helve.Cut {
		err = fmt.Errorf("%w: the answer was cut off by the token limit; raise --max-tokens, or ask to go on", helve.ErrStop)
	}
	o.Answer, o.Changed = strings.TrimRight(reply.Text(), "\n"), a.tracker.End()
	o.Err = cmp.Or(advise(a.Settings, err), a.log.Sync())
	return o
}

// check runs the command of --until. The user wrote it, so it is confined but not asked about.
func (a *App) check(ctx context.Context) helve.Result {
	return a.call(permission.Approved(ctx), "bash", bashInput(a.Until))
}

func bashInput(command string) string {
	input, _ := json.Marshal(map[string]any{"command": command, "timeout": time.Hour.Seconds()})
	return string(input)
}

// Call runs one tool just as if a model had called it, as a turn of its own.
func (a *App) Call(ctx context.Context, name, input string) helve.Result {
	defer a.tracker.End()
	return a.call(ctx, name, input)
}

// Shell runs the user's own command, and keeps its output for the model's next step.
func (a *App) Shell(ctx context.Context, command string) {
	result := a.Call(permission.Approved(ctx), "bash", bashInput(command))
	a.Send(limits.Note(fmt.Sprintf("The user ran a command:\n$ %s\n%s", command, result.Text)))
}

func (a *App) call(ctx context.Context, name, input string) (result helve.Result) {
	reply := helve.Message{Blocks: []helve.Block{{Type: helve.CallBlock, ID: "direct_" + rand.Text()[:8], Name: name, Text: input}}}
	agent := helve.Agent{Tools: a.Tools, Middleware: a.middleware(), Model: helve.ModelFunc(func(context.Context, helve.Request) (helve.Message, error) {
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
