package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/session"
	"github.com/helve/helve/internal/undo"
	"github.com/helve/helve/internal/workspace"
)

func (r *run) sessionsCommand() *cobra.Command {
	var all bool
	list := r.command("sessions", "List this workspace's sessions", cobra.NoArgs, func(context.Context, []string) error {
		dir, err := workspace.Folder(r.dir)
		if err != nil {
			return usage(err)
		}
		if all {
			dir = ""
		}
		var rows [][]string
		for _, s := range session.List(dir) {
			row := []string{s.ID, s.Updated.Format("2006-01-02 15:04")}
			if all {
				row = append(row, s.Workspace)
			}
			rows = append(rows, append(row, s.Title))
		}
		if rows == nil {
			fmt.Fprintln(os.Stderr, "helve: there are no sessions here; --all lists every workspace's")
		}
		return table(rows...)
	})
	list.Flags().BoolVar(&all, "all", false, "list every workspace's")
	list.AddCommand(
		r.command("show ID", "Print a session as Markdown", cobra.ExactArgs(1), withSession(showSession)),
		r.command("rm ID", "Remove a session", cobra.ExactArgs(1), withSession(session.Remove)),
	)
	return list
}

func withSession(do func(session.Summary) error) func(context.Context, []string) error {
	return func(_ context.Context, args []string) error {
		s, err := session.Find(args[0])
		if err != nil {
			return usage(err)
		}
		return do(s)
	}
}

func showSession(s session.Summary) error {
	log, err := session.Load(s)
	if err != nil {
		return err
	}
	if len(log.Damaged) > 0 {
		fmt.Fprintf(os.Stderr, "helve: skipped %d damaged lines\n", len(log.Damaged))
	}
	_, err = fmt.Print(event.Safe(log.Markdown()))
	return err
}

func (r *run) revertCommand(name, short string, revert func(*undo.Tracker, bool) (undo.Report, error)) *cobra.Command {
	var force bool
	command := r.command(name, short, cobra.NoArgs, r.withoutServers(func(_ context.Context, a *app.App, _ []string) error {
		report, err := revert(a.Changes(), force)
		if err != nil {
			return err
		}
		if fmt.Println(event.Safe(report.String())); len(report.Left) > 0 {
			return fmt.Errorf("some files were left alone; `helve %s --force` changes them too, and can be reversed", name)
		}
		return nil
	}))
	command.Flags().BoolVar(&force, "force", false, "also change the files that you have changed since")
	return command
}

func (r *run) diffCommand() *cobra.Command {
	var all bool
	command := r.command("diff", "Show the latest turn's file changes as a patch", cobra.NoArgs, r.withoutServers(func(_ context.Context, a *app.App, _ []string) error {
		patch, err := a.Changes().Diff(all)
		if isTerminal(os.Stdout) { // elsewhere every byte counts
			patch = event.Safe(patch)
		}
		fmt.Print(patch)
		return err
	}))
	command.Flags().BoolVar(&all, "all", false, "show the whole session's")
	return command
}
