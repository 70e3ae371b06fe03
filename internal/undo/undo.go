package undo

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helve/helve/internal/files"
)

// turns returns the workspace's turns that changed something, the oldest first.
func (t *Tracker) turns() ([]*turn, error) {
	t.recoverCrashes()
	names, _ := filepath.Glob(files.EscapeGlob(t.dir) + "/*.turn")
	var turns []*turn
	for _, name := range names {
		found, err := readTurn(name)
		if errors.Is(err, os.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if len(net(found.changes)) > 0 {
			turns = append(turns, found)
		}
	}
	return turns, nil
}

// latest returns the newest turn that is in effect, and the turn that was last undone or redone. Either may be nil.
func latest(turns []*turn, acted func(*turn) bool) (live, last *turn) {
	for _, t := range turns {
		if !t.Undone {
			live = t
		}
		if !t.At.IsZero() && acted(t) && (last == nil || t.At.After(last.At)) {
			last = t
		}
	}
	return live, last
}

// Undo takes back the latest turn that is in effect. After an undo that left files alone, force finishes that one.
func (t *Tracker) Undo(force bool) (Report, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turns, err := t.turns()
	chosen, last := latest(turns, func(*turn) bool { return true })
	if last != nil && last.Undone && last.Partial && (chosen == nil || force && chosen.file < last.file) {
		chosen = last
	}
	if err != nil || chosen == nil {
		return Report{}, cmp.Or(err, errors.New("there is nothing to undo"))
	}
	changes, earlier := net(chosen.changes), []change(nil)
	if chosen.Undone {
		earlier = chosen.Applied
		done := map[path]bool{}
		for _, c := range earlier {
			done[c.Path] = true
		}
		changes = slices.DeleteFunc(changes, func(c change) bool { return done[c.Path] })
	}
	return t.act(chosen, "undid", changes, force, func(r Report) status {
		return status{Undone: true, Applied: net(append(earlier, r.applied...))}
	})
}

// Redo reverses the latest undo. After a redo that left files alone, force finishes that one.
func (t *Tracker) Redo(force bool) (Report, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turns, err := t.turns()
	_, chosen := latest(turns, func(t *turn) bool { return t.Undone || force && t.Partial })
	if err != nil || chosen == nil {
		return Report{}, cmp.Or(err, errors.New("there is nothing to redo"))
	}
	r, err := t.act(chosen, "redid", chosen.Applied, force, func(r Report) status { return status{Applied: net(r.left)} })
	if err == nil && len(r.forced) > 0 { // so that undo brings back what force overwrote
		err = appendLines(newTurnFile(t.dir), line{Version: version, Session: chosen.session}, line{Changes: r.forced})
	}
	return r, err
}

func (t *Tracker) act(chosen *turn, verb string, changes []change, force bool, outcome func(Report) status) (Report, error) {
	lock, err := files.OpenLocked(chosen.file, os.O_WRONLY|os.O_APPEND)
	if errors.Is(err, files.ErrLocked) {
		return Report{}, errors.New("that turn is still running in another helve; let it end first")
	} else if err != nil {
		return Report{}, err
	}
	defer lock.Close()
	r := t.revert(changes, force)
	s := outcome(r)
	s.At, s.Partial = time.Now(), len(r.Left) > 0
	if len(r.Done) > 0 && chosen.session != "" {
		listed := strings.Join(r.Done[:min(len(r.Done), 30)], ", ")
		_ = files.AppendPrivate(noteFile(chosen.session), fmt.Sprintf("The user %s the file changes of an earlier turn (%d paths: %s). Read files again before you rely on them.", verb, len(r.Done), listed))
	}
	return r, appendLines(chosen.file, line{Status: &s})
}

func noteFile(session string) string { return files.State("undo", "notes", filepath.Base(session)) }

// TakeNote returns, once, what the session's model should be told of undos and redos, whichever process made them.
func TakeNote(session string) string {
	note, err := os.ReadFile(noteFile(session))
	if err == nil {
		_ = os.Remove(noteFile(session))
	}
	return strings.TrimSpace(string(note))
}

// Diff returns as a patch the changes of the latest turn in effect or, with all, of that turn's session.
func (t *Tracker) Diff(all bool) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	turns, err := t.turns()
	live, _ := latest(turns, func(*turn) bool { return false })
	var changes []change
	for _, turn := range turns {
		if !turn.Undone && (turn == live || all && turn.session == live.session) {
			changes = append(changes, turn.changes...)
		}
	}
	var patch strings.Builder
	for _, c := range net(changes) {
		if filepath.IsAbs(string(c.Path)) || c.Before.Hash == uncovered || c.After.Hash == uncovered {
			t.notify(fmt.Sprintf("%s changed too, but is outside the workspace or not covered", c.Path))
		} else if failure := writePatch(&patch, c); failure != nil {
			err = fmt.Errorf("%s: %w", c.Path, failure)
		}
	}
	return patch.String(), err
}
