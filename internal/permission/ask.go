package permission

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
)

// ask returns nil if the user allows the call.
func (g *Gate) ask(ctx context.Context, call helve.Call, e helve.Effects, v verdict) error {
	o := g.options()
	if o.Ask == nil {
		o.Notify(fmt.Sprintf("refused %s because %s and there is nobody to ask; %s would allow it", call.Name, v.why, v.flag))
		wayOn := "Find another way, or say what you need"
		if e.Access != "" {
			wayOn = "If the command can do without that, call again and leave access out. Otherwise say what you need"
		}
		return fmt.Errorf("Permission denied: this needs approval because %s, and there is nobody to ask. %s", v.why, wayOn)
	}
	q := event.Question{Tool: call.Name, Why: v.why, Detail: e.Command, Always: describe(v)}
	if e.Diff != nil {
		q.Diff = e.Diff()
	}
	if q.Detail == "" && q.Diff == "" {
		q.Detail = string(call.Input)
	}

	g.asking.Lock()
	defer g.asking.Unlock()
	answer := o.Ask(ctx, q)
	switch {
	case ctx.Err() != nil:
		return event.ErrInterrupted
	case !answer.Allow && answer.Reason != "":
		return errors.New("Permission denied. The user says: " + answer.Reason)
	case !answer.Allow:
		return errors.New("Permission denied by the user")
	case answer.Always:
		g.remember(v)
	}
	return nil
}

func describe(v verdict) string {
	if v.network {
		return "the network for all commands, for this run"
	}
	rules := make([]string, len(v.always))
	for i, r := range v.always {
		rules[i] = r.String()
	}
	return strings.Join(rules, ", ")
}

func (g *Gate) remember(v verdict) {
	g.mu.Lock()
	g.o.Network, g.o.Allow = g.o.Network || v.network, append(g.o.Allow, v.always...)
	g.mu.Unlock()
	for _, r := range v.always {
		if err := files.AppendPrivate(g.savedFile, r.String()); err != nil {
			g.options().Notify(fmt.Sprintf("the rule %s holds for this run only: %v", r, err))
		}
	}
}
