package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/builtin"
	"github.com/helve/helve/internal/command"
	"github.com/helve/helve/internal/history"
	"github.com/helve/helve/internal/mcp"
	"github.com/helve/helve/internal/report"
	"github.com/helve/helve/internal/text"
)

func (a *App) gatherTools(ctx context.Context) error {
	a.Tools = builtin.Tools(a.workspace, a.shell)
	a.builtIn = len(a.Tools)
	for _, t := range a.Extra {
		if err := a.addTool(t); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.Settings.Tools)) {
		spec := a.Settings.Tools[name]
		t, err := command.Tool(name, spec, a.workspace, a.shell)
		if err == nil {
			err = a.addTool(t)
		}
		if err != nil {
			return fmt.Errorf("%s: tools.%s: %w", spec.File, name, err)
		}
	}
	a.servers = mcp.Connect(ctx, mcp.Options{Servers: a.Settings.Servers, Box: a.box, Env: a.env, Notify: a.Emit.Notify,
		StartTimeout: a.Settings.MCPStartTimeout.Duration, CallTimeout: a.Settings.MCPCallTimeout.Duration})
	for _, t := range a.servers.Tools {
		if err := a.addTool(t); err != nil {
			a.Emit.Notify("skipped an MCP tool: " + err.Error())
		}
	}
	return ctx.Err()
}

func (a *App) addTool(t helve.Tool) error {
	if t.Name == "" || history.LegalName(t.Name) != t.Name {
		return fmt.Errorf("the tool name %q must be 1 to 64 letters, digits, _ or -", t.Name)
	}
	if slices.ContainsFunc(a.Tools, func(other helve.Tool) bool { return other.Name == t.Name }) {
		return errors.New("there is already a tool named " + t.Name)
	}
	a.Tools = append(a.Tools, t)
	return nil
}

// middleware is what every call passes through, outermost first. The extra ones come before the guards.
func (a *App) middleware(extra ...func(helve.Tool) helve.Tool) []func(helve.Tool) helve.Tool {
	return slices.Concat([]func(helve.Tool) helve.Tool{report.Tools(a.Emit)}, extra, a.guards())
}

// guards are the middleware that shows nothing.
func (a *App) guards() []func(helve.Tool) helve.Tool {
	chain := []func(helve.Tool) helve.Tool{limitOutput, a.gate.Wrap}
	if a.Model == nil {
		chain = append(chain, a.tracker.Wrap)
	}
	return chain
}

func limitOutput(t helve.Tool) helve.Tool {
	run := t.Run
	t.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		result, err := run(ctx, call)
		if err != nil && !errors.Is(err, helve.ErrStop) {
			result, err = result.WithError(err), nil
		}
		result.Text = text.Clip(result.Text, text.MaxResult)
		return result, err
	}
	return t
}
