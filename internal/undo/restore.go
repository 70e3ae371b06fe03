package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/text"
)

// A Report says what an undo or a redo did, one line for each path.
type Report struct {
	Done []string
	// Left were left alone, and Uncovered cannot be restored.
	Left, Uncovered []string

	// applied is what was changed, and forced the part of it that held the user's work.
	applied, forced, left []change
}

// A step takes one path from its Before, which is what it holds now, to its After.
type step struct {
	change
	source change
	forced bool
}

func (r *Report) leave(source change, why any) {
	r.Left, r.left = append(r.Left, fmt.Sprintf("%s: %v", source.Path, why)), append(r.left, source)
}

// plan says how each change can be taken back. It saves what the paths hold now, so that even force loses nothing.
func (t *Tracker) plan(changes []change, force bool, r *Report) (steps []step) {
	for _, c := range changes {
		target := absolute(t.workspace.Dir, string(c.Path))
		if c.Before.Hash == uncovered || c.After.Hash == uncovered {
			r.Uncovered = append(r.Uncovered, string(c.Path)+": it is over 10 MB, unreadable or not a regular file")
			continue
		}
		var now state
		var err error
		if !belowLink(target) {
			now, err = t.objects.capture(target, text.MaxFile)
		}
		if _, missing := c.Before.content(); now != c.Before {
			err = cmp.Or(err, missing)
		}
		switch mine := now == c.After && c.Doubt == ""; {
		case now == c.Before:
		case err != nil:
			r.leave(c, err)
		case now.Hash == uncovered:
			r.leave(c, "it changed since, and no copy of it can be kept")
		case !mine && !force:
			r.leave(c, cmp.Or(c.Doubt, "it changed since"))
		default:
			steps = append(steps, step{change{Path: c.Path, Before: now, After: c.Before}, c, !mine})
		}
	}
	return steps
}

// revert takes back the changes, which are in order of path.
func (t *Tracker) revert(changes []change, force bool) (r Report) {
	steps := t.plan(changes, force, &r)
	failed := map[path]error{}
	// Children go before their folders do, and come after their folders have. A folder's mode may lock it, so that is set last.
	for _, s := range slices.Backward(steps) {
		if s.needsClearing() {
			failed[s.Path] = t.at(s, step.clear)
		}
	}
	for _, s := range steps {
		if failed[s.Path] == nil && s.After.exists() {
			failed[s.Path] = t.at(s, step.create)
		}
	}
	for _, s := range slices.Backward(steps) {
		if failed[s.Path] == nil && s.After.is(unix.S_IFDIR) {
			failed[s.Path] = t.at(s, func(s step, dir *os.Root, name string) error { return dir.Chmod(name, s.After.permissions()) })
		}
	}

	for _, s := range steps {
		switch err := failed[s.Path]; {
		case errors.Is(err, unix.ENOTEMPTY) && !s.After.exists():
			r.Uncovered = append(r.Uncovered, string(s.Path)+"/: it holds other files, so it stays")
		case err != nil:
			r.leave(s.source, err)
		default:
			r.Done, r.applied = append(r.Done, s.describe()), append(r.applied, s.change)
			if s.forced {
				r.forced = append(r.forced, s.change)
			}
		}
	}
	return r
}

// at runs one part of a step in the path's folder, which must not have become a link to somewhere else.
func (t *Tracker) at(s step, do func(step, *os.Root, string) error) error {
	target := absolute(t.workspace.Dir, string(s.Path))
	parent := filepath.Dir(target)
	if belowLink(target) {
		return errors.New("a folder above it is now a link")
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	dir, err := os.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(s, dir, filepath.Base(target))
}

func (s step) clear(dir *os.Root, name string) error { return dir.Remove(name) }

// needsClearing is false where a file replaces a file in one step, and where a folder stays one.
func (s step) needsClearing() bool {
	return s.Before.exists() && (s.Before.is(unix.S_IFLNK) || !s.After.is(s.Before.Mode&unix.S_IFMT))
}

func (s step) create(dir *os.Root, name string) error {
	content, err := s.After.content()
	switch {
	case err != nil:
		return err
	case s.After.is(unix.S_IFLNK):
		return dir.Symlink(string(content), name)
	case s.After.is(unix.S_IFDIR):
		return cmp.Or(dir.MkdirAll(name, 0o700), dir.Chmod(name, 0o700))
	}
	return files.Replace(dir, name, content, new(s.After.permissions()))
}

func (s state) permissions() fs.FileMode {
	mode := fs.FileMode(s.Mode).Perm()
	for bit, flag := range map[uint32]fs.FileMode{unix.S_ISUID: fs.ModeSetuid, unix.S_ISGID: fs.ModeSetgid, unix.S_ISVTX: fs.ModeSticky} {
		if s.Mode&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

func (c change) describe() string {
	verb, name := "restored", string(c.Path)
	if !c.After.exists() {
		verb = "removed"
	}
	if c.isFolder() {
		name += "/"
	}
	return verb + " " + name
}

// String lists what was done and what was not.
func (r Report) String() string {
	lines := slices.Clone(r.Done)
	for _, note := range r.Uncovered {
		lines = append(lines, "not covered: "+note)
	}
	for _, note := range r.Left {
		lines = append(lines, "left alone: "+note)
	}
	return cmp.Or(strings.Join(lines, "\n"), "The files were already as they should be.")
}
