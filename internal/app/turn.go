package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/answer"
	"github.com/helve/helve/internal/builtin"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/report"
	"github.com/helve/helve/internal/small"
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

// Turn gives the model what has been queued and then the messages, and runs the loop until it answers.
func (a *App) Turn(ctx context.Context, messages ...helve.Message) (o Outcome) {
	a.meetModel(ctx)
	messages = append(a.inbox.take(), messages...)
	var help *small.Turn
	if last := len(messages) - 1; a.chosen.isSmall() && last >= 0 {
		help = &small.Turn{
			Task:   messages[last].Text(),
			Call:   a.quietCaller(ctx),
			Peek:   a.quietCaller(builtin.Unseen(ctx)),
			Notify: a.Emit.Notify,
		}
		messages[last] = help.Brief(messages[last], len(a.Messages()) == 0)
	}
	s := a.session(help)
	if note := undo.TakeNote(a.log.ID); note != "" {
		messages = slices.Insert(messages, 0, limits.Note(note))
	}
	for _, m := range messages {
		if o.Err = s.Append(ctx, m); o.Err != nil {
			return o
		}
	}

	a.tracker.Begin(a.log.ID)
	reply, err := a.agent(help, &o.Requests).Run(ctx, s)
	if reply.Stop == helve.Cut {
		err = fmt.Errorf("%w: the answer was cut off by the token limit; raise --max-tokens, or ask to go on", helve.ErrStop)
	}
	o.Answer, o.Changed = strings.TrimRight(reply.Text(), "\n"), a.tracker.End()
	o.Err = cmp.Or(advise(a.Settings, err), a.log.Sync())
	return o
}

// session returns the session of one turn, in its wrappers from the innermost out. help may be nil.
func (a *App) session(help *small.Turn) helve.Session {
	var s helve.Session = a.log
	if a.Model != nil {
		s = &a.memory
	}
	s = limits.Circles(s, a.Emit.Notify)
	s = a.interjecting(s)
	s = answer.Insist(s, a.Tools, a.Emit.Notify)
	if help != nil {
		s = help.Session(s)
	}
	if a.Until != "" {
		s = limits.Until(s, a.Until, a.check)
	}
	return s
}

// agent returns the agent of one turn, with its model in its wrappers from the innermost out.
func (a *App) agent(help *small.Turn, requests *int) *helve.Agent {
	var model helve.Model = &a.compactor
	middleware := a.middleware()
	if help != nil {
		model = small.Focus(model, a.project, a.builtIn)
		middleware = a.middleware(help.Tool)
	}
	model = answer.ReadCalls(model)
	if help != nil {
		model = help.Model(model)
	}
	model = limits.Turns(model, a.Settings.MaxTurns, requests)
	model = report.Model(model, a.Emit)
	return &helve.Agent{Model: model, System: a.system, Tools: a.Tools, Middleware: middleware}
}

// check runs the command of --until. The user wrote it, so it is confined but not asked about.
func (a *App) check(ctx context.Context) helve.Result {
	return a.call(permission.Approved(ctx), "bash", bashInput(a.Until))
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
