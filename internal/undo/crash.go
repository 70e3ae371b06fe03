package undo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/helve/helve/internal/files"
)

// recoverCrashes finishes the record of turns whose helve died during a call.
func (t *Tracker) recoverCrashes() {
	leftovers, _ := filepath.Glob(files.EscapeGlob(t.dir) + "/*.turn.*")
	for _, leftover := range leftovers {
		turn := strings.TrimSuffix(leftover, filepath.Ext(leftover))
		lock, err := files.OpenLocked(turn, os.O_RDONLY)
		if errors.Is(err, files.ErrLocked) {
			continue
		}
		var changes []change
		if before, err := loadSnapshot(leftover); err == nil && filepath.Ext(leftover) == writing {
			changes, _ = t.since(before)
		} else if err == nil && filepath.Ext(leftover) == running {
			changes, _ = (&scanner{dir: t.workspace.Dir, roots: t.scanner.roots, objects: &t.objects, index: before}).scan(context.Background())
		}
		for i := range changes {
			changes[i].Doubt = "helve ended during a call, so this change may be yours"
		}
		if len(changes) == 0 || err != nil || appendLines(turn, line{Changes: changes}) == nil {
			_ = os.Remove(leftover)
		}
		_ = lock.Close()
	}
}
