// Package undo records what each turn changes in the files, whichever tool did it, and takes it back. It needs no git.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/sandbox"
	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/workspace"
)

// A Tracker records the turns of one run.
type Tracker struct {
	workspace *workspace.Workspace
	notify    func(string)
	dir       string // this workspace's folder in the store
	objects   objects

	warming sync.Once

	// mu is held for the whole of a call, so that each change has one author.
	mu      sync.Mutex
	scanner scanner
	indexed bool // the store had an index at the last scan
	off     bool // commands are not covered
	session string
	file    *os.File // the current turn's, locked; nil until a call may change something
	changes []change
}

// New returns a tracker that has touched nothing yet.
func New(w *workspace.Workspace, notify func(string)) *Tracker {
	t := &Tracker{workspace: w, notify: notify, dir: files.State("undo", files.Key(w.Dir))}
	t.scanner = scanner{dir: w.Dir, objects: &t.objects}
	for i, root := range w.Writable() {
		// A shared /tmp is full of other programs' changes.
		if !files.HoldsHome(root) && (i == 0 || root != files.Real("/tmp")) && (i == 0 || !files.Within(w.Dir, root) && !files.Within(root, w.Dir)) {
			t.scanner.roots = append(t.scanner.roots, root)
		}
	}
	return t
}

// Warm takes the first snapshot in the background, to be done while the model thinks.
func (t *Tracker) Warm(ctx context.Context) {
	t.warming.Do(func() {
		go func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if t.scanner.index == nil && ctx.Err() == nil {
				_, _ = t.scan(ctx)
			}
		}()
	})
}

func (t *Tracker) indexFile() string { return filepath.Join(t.dir, "index") }

func (t *Tracker) scan(ctx context.Context) ([]change, error) {
	if files.HoldsHome(t.workspace.Dir) {
		return nil, errors.New("it holds your home folder")
	}
	// Another run's sweep drops an index together with its objects.
	if t.scanner.index == nil || t.indexed && !files.Exists(t.indexFile()) {
		t.scanner.index, _ = loadSnapshot(t.indexFile()) // it is only a cache
	}
	t.indexed = files.Exists(t.indexFile())
	return t.scanner.scan(ctx)
}

// Begin starts a turn.
func (t *Tracker) Begin(session string) { t.session = session }

// Wrap is the middleware.
func (t *Tracker) Wrap(tool helve.Tool) helve.Tool {
	run := tool.Run
	tool.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		effects, err := tool.Effects(call)
		// A command that the sandbox keeps from writing needs no snapshot, and what changes meanwhile is not its doing.
		if policy := sandbox.PolicyOf(ctx); err != nil || effects.ReadOnly || policy.ReadOnly && !policy.Unconfined {
			return run(ctx, call)
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		watch := t.watchTree
		if effects.Command == "" && len(effects.Paths) > 0 {
			watch = func(context.Context) (finish, error) { return t.watchPaths(effects.Paths) }
		}
		var done finish
		if err = t.openTurn(); err == nil {
			done, err = watch(ctx)
		}
		if ctx.Err() != nil {
			return helve.Result{}, event.ErrInterrupted
		}
		defer func() {
			if err == nil {
				err = done()
			}
			if err != nil {
				t.notify(fmt.Sprintf("undo does not cover this call: %v", err))
			}
		}()
		return run(ctx, call)
	}
	return tool
}

// A finish records what has changed since a watch began.
type finish func() error

func (t *Tracker) openTurn() (err error) {
	if t.file != nil {
		return nil
	}
	t.recoverCrashes()
	if t.file, err = files.OpenLocked(newTurnFile(t.dir), os.O_WRONLY|os.O_CREATE); err != nil {
		return err
	}
	return appendLines(t.file.Name(), line{Version: version, Session: t.session})
}

func (t *Tracker) record(changes []change) error {
	if len(changes) == 0 {
		return nil
	}
	t.changes = append(t.changes, changes...)
	return appendLines(t.file.Name(), line{Changes: changes})
}

// watchPaths covers a tool that names what it writes, ignored or not, and the folders that it may create.
func (t *Tracker) watchPaths(paths []string) (finish, error) {
	before := snapshot{}
	for _, p := range paths {
		place, err := t.workspace.ForWriting(p)
		for p = place.Path; err == nil; p = filepath.Dir(p) {
			e := &entry{}
			if e.state, err = t.objects.capture(p, text.MaxFile); err != nil {
				return nil, err
			}
			if before[t.workspace.Name(p)] = e; e.exists() {
				break
			}
		}
	}
	if err := before.save(t.file.Name() + writing); err != nil {
		return nil, err
	}
	return func() error {
		defer os.Remove(t.file.Name() + writing)
		changes, err := t.since(before)
		return cmp.Or(err, t.record(changes))
	}, nil
}

// since compares the paths of a snapshot with what they hold now.
func (t *Tracker) since(before snapshot) (changes []change, err error) {
	for name, e := range before {
		now, failure := t.objects.capture(absolute(t.workspace.Dir, name), text.MaxFile)
		if err = cmp.Or(err, failure); now != e.state {
			changes = append(changes, change{Path: path(name), Before: e.state, After: now})
		}
	}
	return changes, err
}

// A turn's snapshots lie beside its file. The last two exist only during a call, so finding one later means a crash.
const idle, running, writing = ".idle", ".running", ".writing"

// watchTree scans just before and just after a command, so that what the user saves between commands is not the agent's.
func (t *Tracker) watchTree(ctx context.Context) (finish, error) {
	if t.off {
		return func() error { return nil }, nil
	}
	turn := t.file.Name()
	if _, err := t.scan(ctx); ctx.Err() != nil {
		return nil, err
	} else if err != nil {
		t.off = true
		t.notify(fmt.Sprintf("undo covers only the file tools in this workspace, not commands: %v", err))
		return t.watchTree(ctx)
	}
	if t.scanner.dirty || os.Rename(turn+idle, turn+running) != nil {
		if err := t.scanner.index.save(turn + running); err != nil {
			return nil, err
		}
		t.scanner.dirty = false
	}
	return func() error {
		changes, err := t.scan(context.WithoutCancel(ctx))
		return cmp.Or(err, t.record(changes), os.Rename(turn+running, turn+idle))
	}, nil
}

// End ends the turn, and returns the files that it changed.
func (t *Tracker) End() (changed []string) {
	if t.file == nil { // only calls set it, and they have ended
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.indexed = os.Rename(t.file.Name()+idle, t.indexFile()) == nil || t.indexed
	if len(t.changes) == 0 {
		_ = os.Remove(t.file.Name())
	}
	for _, c := range net(t.changes) {
		if !c.isFolder() {
			changed = append(changed, string(c.Path))
		}
	}
	_ = t.file.Close()
	t.file, t.changes = nil, nil
	t.trim()
	return changed
}

// Close keeps what a first snapshot has found for the next run. The context given to Warm must have ended.
func (t *Tracker) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.scanner.dirty && !files.Exists(t.indexFile()) {
		_ = t.scanner.index.save(t.indexFile())
	}
	t.trim()
}
