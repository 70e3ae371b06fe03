package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
)

// ErrWantsDemo is what [Setup] returns if the user would rather watch the demo.
var ErrWantsDemo = errors.New("the user chose the demo")

// Setup asks for a provider and a key, checks them with one request, and saves them.
func Setup(ctx context.Context, dir string) error {
	fmt.Println(hang(bold.of("helve "), "is a coding agent. It needs a model.", terminalWidth()))
	for {
		values, err := askEndpoint(ctx)
		if err == nil {
			err = checkAndSave(ctx, dir, values)
		}
		if err == nil || errors.Is(err, ErrWantsDemo) || errors.Is(err, context.Canceled) {
			return err
		}
		fmt.Println(failure(err, terminalWidth()))
	}
}

func askEndpoint(ctx context.Context) (v config.Values, err error) {
	var options []string
	for _, p := range catalog.Providers {
		options = append(options, p.Title)
	}
	at, err := choose(ctx, "Where is your model?", append(options, "Another address", "Watch the demo first (needs no key)"))
	switch {
	case err != nil:
		return v, err
	case at > len(options):
		return v, ErrWantsDemo
	case at == len(options):
		if v.BaseURL, err = prompt(ctx, "Base URL: ", false); err == nil {
			at, err = choose(ctx, "Which API does it speak?", []string{"Anthropic Messages", "OpenAI Chat Completions"})
		}
		if err != nil || v.BaseURL == "" {
			return v, cmp.Or(err, errors.New("no address was given"))
		}
	}
	p := catalog.Providers[at]
	if v.Provider = p.Name; p.KeyEnv != "" {
		v.APIKey, err = prompt(ctx, "API key (it stays unseen): ", true)
	}
	return v, err
}

func checkAndSave(ctx context.Context, dir string, v config.Values) error {
	s, err := config.Load(dir, v)
	if err != nil {
		return errors.New(strings.NewReplacer("--api-key", "the key", "--base-url", "the address").Replace(err.Error()))
	}
	if err := s.Reachable(); err != nil {
		return err
	}
	if s.Model == "" || v.BaseURL != "" {
		if v.Model, err = askModel(ctx, s); err != nil {
			return err
		}
		s.Model = v.Model
	}
	s.Sources["api_key"], s.Sources["base_url"] = "the key that you gave", "your choice"
	fmt.Println(dim.of("Checking with one request…"))
	if err := app.Check(ctx, s); err != nil {
		return err
	}
	path, err := config.SaveEndpoint(v)
	if err == nil {
		fmt.Println(hang(green.of("✓ "), "It works. Saved in "+event.Safe(path), terminalWidth()))
	}
	return err
}

func askModel(ctx context.Context, s *config.Settings) (string, error) {
	names, err := modelNames(ctx, s)
	if err != nil {
		return prompt(ctx, "Model id: ", false)
	}
	at, err := choose(ctx, "Which model?", names)
	return names[at], err
}

// A form asks one thing: a choice if it has a picker, else a line.
type form struct {
	picker         *picker
	label          string
	secret         bool
	line           editor
	width, height  int
	done, answered bool
}

func (f *form) run(ctx context.Context) error {
	f.width, f.height = terminalWidth(), 24
	if err := runProgram(ctx, f, func(*tea.Program) {}); err != nil || !f.answered {
		return errors.Join(context.Canceled, err)
	}
	return nil
}

func choose(ctx context.Context, title string, options []string) (int, error) {
	f := &form{picker: &picker{title: title, options: options, chosen: func(int) {}}}
	err := f.run(ctx)
	return f.picker.at, err
}

func prompt(ctx context.Context, label string, secret bool) (string, error) {
	f := &form{label: label, secret: secret}
	err := f.run(ctx)
	return strings.TrimSpace(f.line.text), err
}

func (*form) Init() tea.Cmd { return nil }

func (f *form) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := message.(type) {
	case tea.WindowSizeMsg:
		f.width, f.height = cmp.Or(msg.Width, f.width), cmp.Or(msg.Height, f.height)
	case tea.PasteMsg:
		f.line.insert(strings.TrimSpace(msg.Content))
	case tea.KeyPressMsg:
		if f.done {
			break
		}
		if f.answered = msg.String() == "enter"; f.answered || msg.String() == "esc" || msg.String() == "ctrl+c" {
			f.done = true
			return f, tea.Quit
		}
		if f.line.press(msg); f.picker != nil {
			f.picker.press(msg)
		}
	}
	return f, nil
}

func (f *form) View() tea.View {
	if f.done {
		return tea.NewView("")
	}
	if f.picker != nil {
		return tea.NewView("\n" + strings.Join(f.picker.rows(f.height), "\n"))
	}
	line := f.line
	if f.secret {
		line.set(strings.Repeat("•", min(len(line.text), 8)))
	}
	line.text, line.caret = f.label+line.text, len(f.label)+line.caret
	rows, x, y := line.layout(f.width-1, ansi.WcWidth)
	view := tea.NewView(strings.Join(rows, "\n"))
	view.Cursor = tea.NewCursor(x, y)
	return view
}
