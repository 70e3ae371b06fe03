// Package sandbox starts commands that the kernel confines and that never outlive helve.
//
// Each policy gets one helper process, which is helve executed again. The helper
// holds the confinement and starts commands on request, so a command costs no
// set-up, and a server that one command starts serves the next.
package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helve/helve/internal/workspace"
)

// A Policy says what a command may do. The zero value writes the workspace and has no network.
type Policy struct{ Network, ReadOnly, Unconfined bool }

type policyKey struct{}

// WithPolicy passes a decision on to whichever tool starts the command.
func WithPolicy(ctx context.Context, p Policy) context.Context {
	return context.WithValue(ctx, policyKey{}, p)
}

// PolicyOf returns what was decided, or the zero policy.
func PolicyOf(ctx context.Context) Policy {
	p, _ := ctx.Value(policyKey{}).(Policy)
	return p
}

// A Kind is a way of confining commands.
type Kind string

// The kinds, strongest first.
const (
	Namespaces Kind = "namespaces"
	Seatbelt   Kind = "sandbox-exec"
	Landlock   Kind = "landlock"
	None       Kind = "none"
)

var enforced = map[Kind]string{
	Namespaces: "commands write only in the workspace, and see no secrets and no network unless granted",
	Seatbelt:   "writes are confined and secrets are unreadable, but /tmp and this machine's own ports are shared",
	Landlock: "writes are confined, but the network is open, /tmp is shared, and git's hooks and config, " +
		".env and other secrets inside writable folders are not protected from commands",
	None: "nothing confines commands, so each one needs approval",
}

// Describe says what this kind enforces.
func (k Kind) Describe() string { return fmt.Sprintf("%s: %s", k, enforced[k]) }

// A Sandbox starts the commands of one run.
type Sandbox struct {
	workspace *workspace.Workspace
	setting   string
	env       []string
	notify    func(string)

	mu      sync.Mutex
	kind    Kind // empty until probed
	closed  bool
	gitDir  string // of the last confined command
	scratch *scratch
	helpers map[Policy]*helper
	masked  map[string]string // file → what commands see of it
	told    map[string]bool
}

// New returns a sandbox that starts nothing until it is used. setting is auto,
// landlock or off. notify hears of whatever is enforced less than in full.
func New(w *workspace.Workspace, setting string, env []string, notify func(string)) *Sandbox {
	return &Sandbox{workspace: w, setting: setting, env: env, notify: notify,
		helpers: map[Policy]*helper{}, masked: map[string]string{}, told: map[string]bool{}}
}

// Kind reports how commands are confined. The first call finds out by really setting up the policy.
func (s *Sandbox) Kind(p Policy) Kind {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.probe(p)
}

func (s *Sandbox) probe(p Policy) Kind {
	if s.kind != "" {
		return s.kind
	}
	var reasons []string
	if s.setting == "off" || s.setting == "landlock" {
		reasons = append(reasons, fmt.Sprintf("the config says sandbox = %q", s.setting))
	}
	s.kind, p.Unconfined = None, false
	for _, kind := range candidates[s.setting] {
		h, err := s.launch(kind, p)
		if err == nil {
			s.kind, s.helpers[p] = kind, h
			break
		}
		reasons = append(reasons, fmt.Sprintf("%s failed: %v", kind, err))
	}
	if s.kind != Namespaces {
		s.notify(strings.TrimSuffix(fmt.Sprintf("sandbox %s (%s)", s.kind.Describe(), strings.Join(reasons, "; ")), " ()"))
	}
	if s.kind == Namespaces && !s.sharesTmp() {
		s.workspace.ShowTmp(s.scratch.tmp())
	} else if s.kind != None {
		s.workspace.AllowReading("/tmp")
	}
	return s.kind
}

func (s *Sandbox) sharesTmp() bool { return anyHolds(s.workspace.Writable(), "/tmp") }

// A Command is a program to start. Its streams stay the caller's to close.
type Command struct {
	Argv []string
	// Env adds to the sandbox's environment.
	Env                   []string
	Stdin, Stdout, Stderr *os.File
}

// Start starts the command in the workspace, in a session of its own with no terminal.
func (s *Sandbox) Start(p Policy, c Command) (*Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind := None
	if p.Unconfined {
		p = Policy{Unconfined: true}
	} else if kind = s.probe(p); kind == None {
		return nil, errors.New("no sandbox works here, so the command did not run")
	}
	r := request{Argv: c.Argv, Dir: s.workspace.Dir}
	var guards workspace.Guards
	if kind != None {
		guards = s.workspace.Guards()
		s.gitDir = guards.GitDir
		s.reportExposed(guards.Exposed)
	}
	h, err := s.helperFor(kind, p)
	if err != nil {
		return nil, fmt.Errorf("cannot set up the sandbox: %w", err)
	}
	r.Env = slices.Concat(h.env, c.Env)
	if kind == Seatbelt {
		r.Argv = append([]string{sandboxExec, "-p", seatbeltProfile(h.setup, guards)}, r.Argv...)
	} else if kind == Namespaces {
		if r.Mounts, err = s.mounts(h.setup, guards); err != nil {
			return nil, err
		}
	}
	return h.start(r, c, guards.Absent)
}

// helperFor replaces a helper that has died.
func (s *Sandbox) helperFor(kind Kind, p Policy) (*helper, error) {
	if h := s.helpers[p]; h != nil && !isClosed(h.exited) {
		return h, nil
	}
	h, err := s.launch(kind, p)
	if err == nil {
		s.helpers[p] = h
	}
	return h, err
}

func (s *Sandbox) reportExposed(paths []string) {
	for _, path := range paths {
		if _, masked := s.masked[path]; !s.told[path] && !masked {
			s.told[path] = true
			s.notify(fmt.Sprintf("git tracks %s, so the sandbox cannot hide it from commands; untrack it with git rm --cached", s.workspace.Name(path)))
		}
	}
}

// CreateTemp makes a file for output that lasts for the run, and returns the name by which commands and file tools know it.
func (s *Sandbox) CreateTemp(p Policy) (file *os.File, name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.needScratch(); err != nil {
		return nil, "", err
	}
	name = "helve-output-" + strings.ToLower(rand.Text()[:8]) + ".txt"
	if file, err = s.scratch.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return nil, "", err
	}
	if s.kind == Namespaces && !s.sharesTmp() && !p.Unconfined {
		return file, "/tmp/" + name, nil
	}
	s.workspace.AllowReading(s.scratch.tmp())
	return file, file.Name(), nil
}

func (s *Sandbox) needScratch() (err error) {
	if s.closed {
		return errors.New("helve is closing")
	}
	if s.scratch == nil {
		s.scratch, err = newScratch()
	}
	return err
}

// Close ends every process that the sandbox started, and removes its /tmp.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, h := range s.helpers {
		h.close()
	}
	if s.gitDir != "" { // a background process may have planted it after the last command
		moveAside([]string{filepath.Join(s.gitDir, "commondir")})
	}
	if s.scratch != nil {
		s.scratch.remove()
	}
}
