package undo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helve/helve/internal/files"
)

// Tests lower these.
var (
	maxStore = int64(4_000_000_000)
	// grace spares objects that another run has stored and not yet referred to.
	grace = 10 * time.Minute
)

// trim keeps the store under its cap. A ledger of what each run has added spares it a look at every object.
func (t *Tracker) trim() {
	added := t.objects.written.Swap(0)
	ledger := files.State("undo", "size")
	if added == 0 || files.AppendPrivate(ledger, fmt.Sprint(added)) != nil {
		return
	}
	text, _ := os.ReadFile(ledger)
	var total int64
	for entry := range strings.FieldsSeq(string(text)) {
		size, _ := strconv.ParseInt(entry, 10, 64)
		total += size
	}
	if total > maxStore {
		total, t.scanner.index = sweep(), nil // the index may name what was dropped
	} else if len(text) < 1<<12 {
		return
	}
	_ = files.WritePrivate(ledger, fmt.Appendln(nil, total))
}

func statAll(pattern string) (paths []string, infos map[string]os.FileInfo) {
	infos = map[string]os.FileInfo{}
	matches, _ := filepath.Glob(files.EscapeGlob(files.State("undo")) + pattern)
	for _, match := range matches {
		if info, err := os.Stat(match); err == nil && info.Mode().IsRegular() {
			paths, infos[match] = append(paths, match), info
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return infos[b].ModTime().Compare(infos[a].ModTime()) })
	return paths, infos
}

// sweep keeps the newest turns and snapshots of all workspaces, up to three quarters of the cap, and returns the size that is left.
func sweep() (total int64) {
	stored, objects := statAll("/objects/*/*")
	holders, infos := statAll("/[0-9a-f]*/*")
	kept := map[string]bool{}
	for i, holder := range holders {
		var fresh []string
		size := int64(0)
		for _, s := range statesIn(holder) {
			if s.hasObject() && !kept[objectPath(s.Hash)] && objects[objectPath(s.Hash)] != nil {
				fresh, size = append(fresh, objectPath(s.Hash)), size+diskSize(objects[objectPath(s.Hash)].Size())
			}
		}
		if total += size; total > maxStore*3/4 && i > 0 && time.Since(infos[holder].ModTime()) > grace {
			_ = os.Remove(holder)
			continue
		}
		for _, object := range fresh {
			kept[object] = true
		}
	}
	total = 0
	for _, object := range stored {
		if kept[object] || time.Since(objects[object].ModTime()) < grace || os.Remove(object) != nil {
			total += diskSize(objects[object].Size())
		}
	}
	return total
}

func statesIn(file string) (states []state) {
	if filepath.Ext(file) != ".turn" {
		s, _ := loadSnapshot(file)
		for _, e := range s {
			states = append(states, e.state)
		}
	} else if t, err := readTurn(file); err == nil {
		for _, c := range slices.Concat(t.changes, t.Applied) {
			states = append(states, c.Before, c.After)
		}
	}
	return states
}
