// Package app is the only place that wires features together.
package app

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/compact"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/mcp"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/prompt"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/session"
	"github.com/helve/helve/internal/shell"
	"github.com/helve/helve/internal/undo"
	"github.com/helve/helve/internal/workspace"
)

// Options say what one run is to be.
type Options struct {
	Settings *config.Settings
	Emit     event.Sink
	// Ask is nil if there is nobody to ask.
	Ask   event.Asker
	Extra []helve.Tool
	// Model stands in for the configured one. Nothing of such a run is stored.
	Model helve.Model
	// Until is a command that must pass before a turn may end.
	Until string
}

// An App is one run of helve in one workspace.
type App struct {
	Options
	Tools  []helve.Tool
	Skills []prompt.Skill

	workspace *workspace.Workspace
	box       *sandbox.Sandbox
	shell     *shell.Shell
	gate      *permission.Gate
	meter     limits.Meter
	compactor compact.Compactor
	tracker   *undo.Tracker
	servers   *mcp.Clients
	env       []string
	chosen    *chosenModel
	// system is the whole system prompt, and project the part of it that is about this project.
	system, project string
	// builtIn counts helve's own tools, with which Tools starts.
	builtIn int
	log     *session.Log
	memory  helve.Memory // stands in for the log of a run that stores nothing
	inbox   inbox

	// background ends when the run does.
	background context.Context
	stop       context.CancelFunc
}

// Open prepares a run. It asks no model and starts no sandbox. The caller must close it.
func Open(ctx context.Context, o Options) (*App, error) {
	s := o.Settings
	a := &App{Options: o, Skills: prompt.Skills(s.Dir, o.Emit.Notify), meter: limits.Meter{Budget: s.TokenBudget, Prices: s.Prices}}
	for _, notice := range s.Notices {
		a.Emit.Notify(notice)
	}
	for _, r := range s.Untrusted {
		if !r.Blocking {
			a.Emit.Notify(fmt.Sprintf("running without what in %s starts programs or widens access; review it with: helve trust", r.File))
		}
	}
	if err := a.openWorkspace(); err != nil {
		return nil, err
	}
	a.background, a.stop = context.WithCancel(context.WithoutCancel(ctx))
	a.tracker = undo.New(a.workspace, a.Emit.Notify)
	a.compactor.Notify, a.compactor.Save = a.Emit.Notify, func(v compact.View) error { return a.log.Mark(viewMark, v) }
	a.Clear()
	if err := a.gatherTools(ctx); err != nil {
		a.Close()
		return nil, err
	}
	facts := prompt.Facts{Dirs: a.workspace.Writable(), Skills: a.Skills, IsSecret: a.workspace.IsSecret}
	a.project = prompt.Project(facts, a.Emit.Notify)
	a.system = prompt.Fixed(s.PermissionMode != permission.Full && s.Sandbox != "off") + a.project
	a.SetModel(s.Model)
	return a, nil
}

func (a *App) openWorkspace() (err error) {
	s := a.Settings
	o := workspace.Options{Secrets: s.Secrets, KeyNames: s.KeyNames}
	for _, dir := range s.AddDirs {
		o.AddDirs = append(o.AddDirs, files.Absolute(s.Dir, dir))
	}
	for _, skill := range a.Skills {
		o.ReadDirs = append(o.ReadDirs, filepath.Dir(skill.Path), filepath.Dir(files.Real(skill.Path)))
	}
	if a.workspace, err = workspace.Open(s.Dir, o); err != nil {
		return fmt.Errorf("%s: %w", s.Sources["add_dirs"], err)
	}
	allow, err := permission.ParseRules(s.Allow)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Sources["allow"], err)
	}
	deny, err := permission.ParseRules(s.Deny)
	if err != nil {
		return fmt.Errorf("%s: %w", s.Sources["deny"], err)
	}
	a.env = shell.Environment(s.KeyNames, s.Keys, s.PassEnv...)
	a.box = sandbox.New(a.workspace, s.Sandbox, a.env, a.Emit.Notify)
	a.shell = shell.New(a.box, s.Keys)
	a.gate = permission.New(a.workspace, a.box, permission.Options{
		Mode: s.PermissionMode, Network: *s.Network, Allow: allow, Deny: deny, Ask: a.Ask, Notify: a.Emit.Notify})
	return nil
}

// Mode returns the permission mode.
func (a *App) Mode() string { return a.gate.Mode() }

// SetMode changes the permission mode from the next call on.
func (a *App) SetMode(mode string) { a.gate.SetMode(mode) }

// Sandbox finds out what confines commands in the current mode.
func (a *App) Sandbox() sandbox.Kind {
	if a.Mode() == permission.Full {
		return sandbox.None
	}
	return a.box.Kind(a.gate.Policy())
}

// Jobs lists the commands started in the background.
func (a *App) Jobs() []shell.Job { return a.shell.Jobs() }

// Spent returns what the run has used so far.
func (a *App) Spent() limits.Spent { return a.meter.Spent() }

// Close ends every process of the run.
func (a *App) Close() {
	a.servers.Close()
	a.stop()
	a.box.Close()
	a.tracker.Close()
	a.log.Close()
}

// Context returns how many tokens of the context are taken, and its size if that is known.
func (a *App) Context() (used, window int) {
	return int(a.compactor.Used.Load()), int(a.compactor.Window.Load())
}

// Changes gives access to undo, redo and diff.
func (a *App) Changes() *undo.Tracker { return a.tracker }
