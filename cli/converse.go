package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/demo"
	"github.com/helve/helve/internal/plain"
	"github.com/helve/helve/internal/tui"
)

// richTerminal reports whether the inline interface can run.
func richTerminal() bool {
	return isTerminal(os.Stdin) && isTerminal(os.Stdout) && os.Getenv("TERM") != "dumb" && os.Getenv("TERM") != ""
}

// converse is helve with no -p.
func (r *run) converse(ctx context.Context, args []string) error {
	if r.format != "text" {
		return usage(fmt.Errorf("--output-format %s needs -p", r.format))
	}
	s, err := r.modelSettings(ctx)
	if errors.Is(err, config.ErrNoKey) && richTerminal() {
		if err = tui.Setup(ctx, s.Dir); errors.Is(err, tui.ErrWantsDemo) {
			return r.demo(ctx, nil)
		} else if err == nil {
			r.values.Provider, r.values.BaseURL = "", "" // the choice just made stands
			s, err = r.modelSettings(ctx)
		}
	}
	if err != nil {
		return err
	}
	first := strings.TrimSpace(strings.Join(args, " "))
	if richTerminal() {
		return r.onScreen(ctx, &tui.Screen{}, app.Options{Settings: s}, first)
	}
	return r.inLines(ctx, app.Options{Settings: s}, func(a *app.App) error {
		defer reportSpent(a)
		return plain.Converse(ctx, a, r.console, first, isTerminal(os.Stdin))
	})
}

func (r *run) onScreen(ctx context.Context, screen *tui.Screen, o app.Options, first string) error {
	o.Emit, o.Ask = screen.Emit, screen.Ask
	a, err := r.open(ctx, o)
	if err != nil {
		return err
	}
	defer a.Close()
	return screen.Run(ctx, a, first)
}

func (r *run) inLines(ctx context.Context, o app.Options, talk func(*app.App) error) error {
	o.Emit, o.Ask = (&plain.Printer{Out: os.Stdout, Err: os.Stderr, Streams: true}).Print, r.asker()
	a, err := r.open(ctx, o)
	if err != nil {
		return err
	}
	defer a.Close()
	return talk(a)
}

func (r *run) demo(ctx context.Context, _ []string) error {
	var pause time.Duration
	if richTerminal() {
		pause = 40 * time.Millisecond
	}
	options, cleanUp, err := app.Demo(pause)
	if err != nil {
		return err
	}
	defer cleanUp()
	r.latest, r.resume, r.until = false, "", ""
	fmt.Println("The model in this demo is scripted. The loop and the tools are real.")
	if richTerminal() {
		return r.onScreen(ctx, &tui.Screen{Script: demo.Prompts}, options, "")
	}
	return r.inLines(ctx, options, func(a *app.App) error {
		for _, prompt := range demo.Prompts {
			fmt.Println("\nhelve>", prompt)
			if err := a.Turn(ctx, helve.UserMessage(prompt)).Err; err != nil {
				return err
			}
		}
		return nil
	})
}
