// Package cli is the helve command, for programs that want it with tools of their own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/plain"
)

// version is set by the linker in a release.
var version string

// Main runs the command that os.Args names, with extra tools beside the built-in ones, and returns its exit code:
// 0 done, 1 failed, 2 usage or configuration, 3 a limit was reached, 130 interrupted.
func Main(extra ...helve.Tool) int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r := newRun(extra)
	root := r.rootCommand()
	// With -p, a prompt such as "undo" is a prompt.
	if !slices.Contains(os.Args, "-p") && !slices.Contains(os.Args, "--print") {
		root.AddCommand(r.subcommands()...)
	}
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !r.began {
		err = usageError{fmt.Errorf("%w; see helve --help", err)}
		if r.print && r.format != "text" && slices.Contains(plain.Formats, r.format) {
			_ = r.output().Finish(plain.Result{}, err)
		}
	}
	if _, reported := errors.AsType[plain.Reported](err); !reported {
		fmt.Fprintln(os.Stderr, "helve:", event.Safe(app.Explain(err)))
	}
	return exitCode(err)
}

// A usageError is a mistake in the command line or the configuration.
type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func exitCode(err error) int {
	_, misused := errors.AsType[usageError](err)
	switch {
	case errors.Is(err, context.Canceled):
		return 130
	case misused:
		return 2
	case errors.Is(err, helve.ErrStop):
		return 3
	}
	return 1
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// action adapts a function to cobra. Ctrl-C cancels its context.
func (r *run) action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		r.began = true
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
		defer stop()
		return do(ctx, args)
	}
}
