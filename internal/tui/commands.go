package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/session"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/undo"
)

type slashCommand struct {
	name, help string
	// anyTime commands can run during a turn.
	anyTime bool
	run     func(m *model, argument string)
}

// slashCommands is the table. To add a command, write its function and give it an entry here.
func (m *model) slashCommands() []slashCommand {
	table := []slashCommand{
		{"help", "show this", true, (*model).help},
		{"undo", "take back the last turn's file changes [--force]", false, revert((*undo.Tracker).Undo)},
		{"redo", "reverse the last undo [--force]", false, revert((*undo.Tracker).Redo)},
		{"diff", "show the last turn's changes [--all]", false, (*model).diff},
		{"compact", "summarise the conversation, to free context", false, (*model).compact},
		{"clear", "start a new session", false, (*model).clear},
		{"resume", "pick a session to continue", false, (*model).resume},
		{"model", "change the model [ID]", false, (*model).changeModel},
		{"tools", "list the tools", true, (*model).tools},
		{"jobs", "list the background jobs", true, (*model).jobs},
		{"cost", "show the tokens and dollars used", true, func(m *model, _ string) { m.say(m.app.Spent().String()) }},
		{"exit", "leave", true, func(m *model, _ string) { m.leaving = true }},
	}
	for _, skill := range m.app.Skills {
		table = append(table, slashCommand{skill.Name, skill.Description, true, func(m *model, argument string) {
			m.deliver(strings.TrimSpace(fmt.Sprintf("Use the skill %s: read %s and follow it.\n%s", skill.Name, skill.Path, argument)), mentions(argument))
		}})
	}
	return table
}

func (m *model) runCommand(name, argument, typed string) bool {
	table := m.slashCommands()
	at := slices.IndexFunc(table, func(c slashCommand) bool { return strings.EqualFold(c.name, name) })
	if at < 0 {
		m.section(notice(fmt.Sprintf("There is no /%s. /help lists the commands.", name), m.width))
	}
	if at < 0 || !table[at].anyTime && m.refuseWhileBusy() {
		return false
	}
	m.echo(typed)
	table[at].run(m, argument)
	return true
}

func (m *model) say(text string) { m.print(hang("  ", event.Safe(text), m.width)) }

// list prints pairs of a name and a line about it.
func (m *model) list(pairs ...string) {
	column := 0
	for pair := range slices.Chunk(pairs, 2) {
		column = min(max(column, len(pair[0])), m.width/3)
	}
	for pair := range slices.Chunk(pairs, 2) {
		m.print(hang("  "+cyan.of(fmt.Sprintf("%-*s", column, event.OneLine(pair[0])))+"  ", event.OneLine(text.Head(pair[1], 160)), m.width))
	}
}

func (m *model) help(string) {
	var pairs []string
	for _, c := range m.slashCommands() {
		pairs = append(pairs, "/"+c.name, c.help)
	}
	m.list(append(pairs, "@path", "attach a file or an image; Tab completes", "!command", "run a command, and share its output",
		"Ctrl+J", "new line; also Shift+Enter and Alt+Enter", "Ctrl+G", "edit the draft in $EDITOR",
		"Shift+Tab", "cycle through read-only, ask and auto", "Esc", "interrupt")...)
}

func (m *model) tools(string) {
	var pairs []string
	for _, t := range m.app.Tools {
		pairs = append(pairs, t.Name, t.Description)
	}
	m.list(pairs...)
}

func (m *model) jobs(string) {
	var pairs []string
	for _, job := range m.app.Jobs() {
		pairs = append(pairs, fmt.Sprint(job.ID), job.State+" · "+job.Command)
	}
	if m.list(pairs...); pairs == nil {
		m.say("No jobs.")
	}
}

// report runs a job, and prints what it says.
func (m *model) report(job func(context.Context) (string, error)) {
	m.work(func(ctx context.Context) (step, error) {
		said, err := job(ctx)
		if err != nil {
			return nil, err
		}
		return func() { m.say(said) }, nil
	})
}

func revert(do func(*undo.Tracker, bool) (undo.Report, error)) func(*model, string) {
	return func(m *model, argument string) {
		m.report(func(context.Context) (string, error) {
			report, err := do(m.app.Changes(), strings.TrimLeft(argument, "-") == "force")
			if len(report.Left) > 0 {
				return report.String() + "\nAdd --force to change those too. That can be reversed.", err
			}
			return report.String(), err
		})
	}
}

func (m *model) diff(argument string) {
	m.work(func(context.Context) (step, error) {
		patch, err := m.app.Changes().Diff(strings.TrimLeft(argument, "-") == "all")
		return func() { m.print(colourDiff(cmp.Or(patch, "  No changes."), true)...) }, err
	})
}

func (m *model) compact(string) {
	m.report(func(ctx context.Context) (string, error) {
		return "Summarised. The session's log keeps everything.", m.app.Compact(ctx)
	})
}

func (m *model) clear(string) {
	m.app.Clear()
	m.say("This is a new session. /resume leads back.")
}

func (m *model) resume(string) {
	sessions := slices.DeleteFunc(session.List(m.app.Settings.Dir), func(s session.Summary) bool { return s.ID == m.app.SessionID() })
	if len(sessions) == 0 {
		m.section(failure(errors.New("this workspace has no other session"), m.width))
		return
	}
	m.picker = &picker{title: "Resume which session?", chosen: func(i int) {
		m.work(func(context.Context) (step, error) {
			if err := m.app.Resume(sessions[i]); err != nil {
				return nil, err
			}
			return m.replay, nil
		})
	}}
	for _, s := range sessions {
		m.picker.options = append(m.picker.options, s.Updated.Format("Jan 2 15:04 · ")+s.Title)
	}
}

func (m *model) changeModel(name string) {
	if name != "" {
		m.modelName = name
		m.app.SetModel(name)
		m.say("The model is now " + name + ".")
		return
	}
	m.work(func(ctx context.Context) (step, error) {
		names, err := modelNames(ctx, m.app.Settings)
		if err != nil {
			return nil, fmt.Errorf("%w\nThe model is %s. /model ID changes it", err, m.app.Settings.Model)
		}
		return func() {
			m.picker = &picker{title: "Which model?", options: names, at: max(slices.Index(names, m.modelName), 0), chosen: func(i int) { m.changeModel(names[i]) }}
		}, nil
	})
}

func modelNames(ctx context.Context, s *config.Settings) (names []string, err error) {
	models, err := app.Models(ctx, s)
	for _, model := range models {
		names = append(names, model.ID)
	}
	return names, err
}
