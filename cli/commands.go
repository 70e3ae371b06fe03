package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/mcp"
	"github.com/helve/helve/internal/plain"
	"github.com/helve/helve/internal/undo"
)

func (r *run) command(use, short string, args cobra.PositionalArgs, do func(context.Context, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: args, RunE: r.action(do)}
}

func (r *run) subcommands() []*cobra.Command {
	return []*cobra.Command{
		r.command("demo", "Watch a scripted model drive the real tools; needs no key", cobra.NoArgs, r.demo),
		r.command("tools", "List the tools", cobra.NoArgs, r.withApp(listTools)),
		r.command("tool NAME [JSON]", "Run one tool without a model", cobra.RangeArgs(1, 2), r.withApp(runTool)),
		r.sessionsCommand(),
		r.revertCommand("undo", "Take back the file changes of the latest turn", (*undo.Tracker).Undo),
		r.revertCommand("redo", "Reverse the latest undo", (*undo.Tracker).Redo),
		r.diffCommand(),
		r.command("mcp", "Offer helve's tools to an MCP client on stdio", cobra.NoArgs, r.withoutServers(serveMCP)),
		r.command("trust", "Review what this workspace's files ask for, and allow it", cobra.NoArgs, r.trust),
		r.command("doctor", "Show each setting's source, the sandbox, and whether the model can call a tool", cobra.NoArgs, r.withApp(doctor)),
		r.command("models", "List the models that the endpoint offers", cobra.NoArgs, r.models),
	}
}

type appAction func(context.Context, *app.App, []string) error

func (r *run) withApp(do appAction) func(context.Context, []string) error { return r.opening(do, true) }

func (r *run) withoutServers(do appAction) func(context.Context, []string) error {
	return r.opening(do, false)
}

// opening opens a run that needs no model, and shows only its notices.
func (r *run) opening(do appAction, servers bool) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		s, err := r.settings()
		if err != nil {
			return err
		}
		if !servers {
			s.Servers = nil
		}
		printer := &plain.Printer{Out: io.Discard, Err: os.Stderr}
		a, err := r.open(ctx, app.Options{Settings: s, Emit: printer.Print, Ask: r.asker()})
		if err != nil {
			return err
		}
		defer a.Close()
		return do(ctx, a, args)
	}
}

// table prints rows in aligned columns.
func table(rows ...[]string) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = event.OneLine(row[i])
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	return w.Flush()
}

func listTools(_ context.Context, a *app.App, _ []string) error {
	var rows [][]string
	for _, t := range a.Tools {
		summary, _, _ := strings.Cut(strings.TrimSpace(t.Description), "\n")
		rows = append(rows, []string{t.Name, summary})
	}
	return table(rows...)
}

func runTool(ctx context.Context, a *app.App, args []string) error {
	result := a.Call(ctx, args[0], strings.Join(args[1:], ""))
	if _, err := fmt.Println(event.Safe(strings.TrimSuffix(result.Text, "\n"))); err != nil || !result.IsError {
		return err
	}
	return plain.Reported{Err: cmp.Or(ctx.Err(), errors.New(result.Text))}
}

func serveMCP(ctx context.Context, a *app.App, _ []string) error {
	return mcp.Serve(ctx, currentVersion(), a.Tools, a.Call)
}

func (r *run) trust(ctx context.Context, _ []string) error {
	s, err := r.settings()
	if err != nil {
		return err
	}
	// Trusting one file can bring in a provider whose address another sets.
	trusted, err := config.LoadTrusting(s.Dir, r.values)
	if err != nil {
		return usage(err)
	}
	if len(s.Untrusted) == 0 {
		fmt.Println("Nothing in this workspace is waiting for trust.")
		return nil
	}
	for _, request := range s.Untrusted {
		fmt.Printf("%s:\n%s\n\n", event.Safe(request.File), event.Safe(request.Shown()))
	}
	if trusted.Destination() != s.Destination() {
		fmt.Println(event.Safe(trusted.Destination()))
	}
	if attended() && !r.console.Confirm(ctx, "Trust this?") {
		return errors.New("nothing was trusted")
	}
	for _, request := range s.Untrusted {
		if err := request.Grant(); err != nil {
			return err
		}
	}
	fmt.Println("Trusted, until it changes.")
	return nil
}

func doctor(ctx context.Context, a *app.App, _ []string) error {
	rows := [][]string{{"version", currentVersion(), ""}, {"workspace", a.Settings.Dir, ""}}
	if err := table(append(rows, a.Settings.Describe()...)...); err != nil {
		return err
	}
	if a.Mode() == "full" {
		fmt.Println("\nsandbox none: the permission mode is full")
	} else {
		fmt.Println("\nsandbox", a.Sandbox().Describe())
	}
	call, err := a.TryCall(ctx)
	if err != nil {
		fmt.Println("endpoint:", event.Safe(app.Explain(err)))
		return plain.Reported{Err: err}
	}
	fmt.Println(event.Safe(fmt.Sprintf("endpoint: %s answers at %s", a.Settings.Model, config.Redacted(a.Settings.BaseURL))))
	if _, window := a.Context(); window > 0 {
		fmt.Println("window:", window, "tokens")
	}
	fmt.Println("tool calls:", event.Safe(call))
	return nil
}

func (r *run) models(ctx context.Context, _ []string) error {
	s, err := r.settings()
	if err != nil {
		return err
	}
	if err := s.Reachable(); err != nil {
		return usage(err)
	}
	models, err := app.Models(ctx, s)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, m := range models {
		rows = append(rows, app.Describe(m))
	}
	return table(rows...)
}
