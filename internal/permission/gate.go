// Package permission is the one place that decides whether a call runs, and how confined.
package permission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/script"
	"github.com/helve/helve/internal/workspace"
)

// The modes, from the strictest to the loosest.
const (
	ReadOnly = "read-only"
	Ask      = "ask"
	Auto     = "auto"
	Full     = "full"
)

// Options are what the user has decided in advance.
type Options struct {
	Mode        string
	Network     bool
	Allow, Deny []Rule
	// Ask puts a question to the user. It is nil if there is nobody.
	Ask    event.Asker
	Notify func(string)
}

// A Gate judges every call.
type Gate struct {
	workspace *workspace.Workspace
	box       *sandbox.Sandbox
	savedFile string

	asking sync.Mutex // one question at a time
	mu     sync.Mutex
	o      Options
}

// New returns a gate that also knows the rules saved for this workspace.
func New(w *workspace.Workspace, box *sandbox.Sandbox, o Options) *Gate {
	g := &Gate{workspace: w, box: box, o: o, savedFile: files.State("rules", files.Key(w.Dir))}
	saved, _ := files.ReadText(g.savedFile)
	for line := range strings.Lines(saved) {
		rules, _ := ParseRules([]string{line})
		g.o.Allow = append(g.o.Allow, rules...)
	}
	return g
}

func (g *Gate) options() Options {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.o
}

// Mode returns the current mode.
func (g *Gate) Mode() string { return g.options().Mode }

// SetMode changes the mode from the next call on.
func (g *Gate) SetMode(mode string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.o.Mode = mode
}

// Policy is how the current mode confines a command that asks for nothing more.
func (g *Gate) Policy() sandbox.Policy {
	o := g.options()
	return sandbox.Policy{Network: o.Network, ReadOnly: o.Mode == ReadOnly, Unconfined: o.Mode == Full}
}

type approvedKey struct{}

// Approved marks a call that the user made, and so need not be asked about. It is judged in every other way.
func Approved(ctx context.Context) context.Context {
	return context.WithValue(ctx, approvedKey{}, true)
}

// Wrap is the middleware.
func (g *Gate) Wrap(t helve.Tool) helve.Tool {
	run := t.Run
	t.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		effects, err := t.Effects(call)
		if err != nil {
			return helve.Result{}, err
		}
		v, err := g.judge(call.Name, effects)
		if err == nil && v.why != "" && ctx.Value(approvedKey{}) == nil {
			err = g.ask(ctx, call, effects, v)
		}
		if err != nil {
			return helve.Result{}, err
		}
		return run(sandbox.WithPolicy(ctx, v.policy), call)
	}
	return t
}

// A verdict lets a call run under a policy, after a question if why is set.
type verdict struct {
	policy sandbox.Policy
	why    string
	// flag would have spared the question. always and network are what "always" grants.
	flag    string
	always  []Rule
	network bool
}

func (g *Gate) subjectOf(tool string, e helve.Effects) (subject, error) {
	s := subject{tool: tool, dir: g.workspace.Dir}
	locate := g.workspace.ForWriting
	if e.ReadOnly {
		locate = g.workspace.ForReading
	}
	for _, path := range e.Paths {
		place, err := locate(path)
		if err != nil {
			return s, err
		}
		s.paths = append(s.paths, place.Path)
	}
	if !slices.Contains([]string{"", "network", "full"}, e.Access) {
		return s, fmt.Errorf(`access must be "network" or "full", or left out, not %q`, e.Access)
	}
	if e.Command == "" {
		return s, nil
	}
	s.script = new(script.Parse(e.Command, s.dir))
	return s, s.script.Check()
}

func (g *Gate) judge(tool string, e helve.Effects) (verdict, error) {
	s, err := g.subjectOf(tool, e)
	if err != nil {
		return verdict{}, err
	}
	o, v := g.options(), verdict{policy: g.Policy()}
	if rule, denied := s.deniedBy(o.Deny); denied && s.script != nil && s.script.Partial {
		return v, fmt.Errorf("Permission denied: the command does not parse, so it cannot be checked against the rule %s", rule)
	} else if denied {
		return v, fmt.Errorf("Permission denied by the rule %s. The user forbids this; do the rest of the task, and say what is left", rule)
	}
	if o.Mode == Full || e.ReadOnly && s.script == nil {
		return v, nil
	}

	lasting, confined := "", len(s.paths) > 0
	if s.script != nil {
		v.policy.ReadOnly = v.policy.ReadOnly || e.ReadOnly
		lasting, confined = s.script.Lasting(s.dir), g.box.Kind(v.policy) != sandbox.None
		v.policy.Unconfined = !confined
	}
	wantsNetwork := e.Access == "network" && !o.Network
	if o.Mode == ReadOnly {
		if s.script == nil || !confined || wantsNetwork || e.Access == "full" {
			o.Notify(fmt.Sprintf("refused %s in read-only mode; --permission-mode auto would allow more", tool))
			return v, errors.New("Permission denied: helve is in read-only mode. Only read, and say what you would change")
		}
		return v, nil
	}

	switch {
	case e.Access == "full" && confined:
		v.policy.Unconfined, v.why, v.flag = true, "it asks to run outside the sandbox", "--permission-mode full"
		return v, nil
	case wantsNetwork && confined:
		v.policy.Network, v.network, v.flag = true, true, "--network"
		v.why = strings.TrimSuffix("it asks for the network, and "+lasting, ", and ")
		return v, nil
	case s.allowedBy(o.Allow):
	case !confined:
		v.why = "nothing confines it"
	case lasting != "":
		v.why = lasting
	case o.Mode == Ask && !e.ReadOnly:
		v.why = "the mode is ask"
	}
	if v.why != "" {
		v.always = s.narrowRules(lasting != "")
		v.flag = flagsFor(v.always, tool)
	}
	return v, nil
}

func flagsFor(rules []Rule, tool string) string {
	var flags []string
	for _, r := range rules {
		flags = append(flags, "--allow "+script.Quote(r.String()))
	}
	return cmp.Or(strings.Join(flags, " "), "--allow "+tool)
}
