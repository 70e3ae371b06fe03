package undo

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/walk"
)

const maxFile = 10_000_000

// Tests lower these.
var maxFiles, maxBytes int64 = 200_000, 2_000_000_000

var errTooMuch = errors.New("it has more than 200,000 files or 2 GB")

// A scanner keeps a snapshot up to date, and says what changed each time.
type scanner struct {
	dir     string
	roots   []string
	objects *objects
	walker  walk.Repeater
	index   snapshot
	pass    int
	// dirty says that the index differs from its last saved form.
	dirty bool
}

// A sighting is a path that is new, or whose stamp has changed.
type sighting struct {
	name string
	entry
	ignored bool
	err     error
}

func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// belowLink reports whether a folder above the path has become a link, so that the path now names something else.
func belowLink(path string) bool {
	parent, _ := files.Resolve(filepath.Dir(path))
	return parent != filepath.Dir(path)
}

// look stats everything. It reads nothing, so a tree that is too large is refused quickly.
func (s *scanner) look(ctx context.Context) (sightings []sighting, err error) {
	var count, size atomic.Int64
	var mu sync.Mutex
	own, began := files.Real(files.State()), time.Now().UnixNano()
	visit := func(e walk.Entry) error {
		var stat unix.Stat_t
		if e.Lstat(&stat) != nil {
			return fs.SkipDir
		}
		seen := sighting{name: files.Name(s.dir, e.Path), ignored: e.Ignored || e.Path == own}
		seen.Mode, seen.stamp = uint32(stat.Mode), stamp{stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano(), int64(stat.Ino)} //nolint:unconvert // it is narrower on macOS
		if !seen.ignored && !e.Type.IsDir() {
			if count.Add(1); stat.Size <= maxFile {
				size.Add(stat.Size)
			}
		}
		old := s.index[seen.name]
		if old != nil {
			old.pass = s.pass
		}
		if old == nil || old.stamp != seen.stamp || (old.Hash == ignored) != seen.ignored {
			// A second change within the same tick of the clock would leave the stamp as it is.
			if tick := clockTick(seen.ctime); seen.ctime > began-tick {
				seen.ctime = 0
			}
			mu.Lock()
			sightings = append(sightings, seen)
			mu.Unlock()
		}
		if count.Load() > maxFiles || size.Load() > maxBytes {
			return errTooMuch
		} else if seen.ignored {
			return fs.SkipDir
		}
		return ctx.Err()
	}
	for _, root := range s.roots {
		dir, err := os.Open(root)
		if err != nil {
			continue // it is gone, and so is all that was in it
		}
		err = s.walker.Walk(dir, root, s.dir, visit)
		if _ = dir.Close(); err != nil {
			return nil, err
		}
	}
	return sightings, nil
}

func clockTick(nanoseconds int64) int64 {
	if nanoseconds%1e7 == 0 {
		return int64(2 * time.Second) // this file system keeps coarse times
	}
	return int64(20 * time.Millisecond)
}

// read saves the content of what was sighted.
func (s *scanner) read(ctx context.Context, sightings []sighting) error {
	var workers sync.WaitGroup
	for first, step := 0, min(runtime.GOMAXPROCS(0), 4, len(sightings)); first < step; first++ {
		workers.Go(func() {
			for i := first; i < len(sightings) && ctx.Err() == nil; i += step {
				// What has only just become ignored is looked at one last time.
				if seen, old := &sightings[i], s.index[sightings[i].name]; !seen.ignored || old != nil && old.Hash != ignored {
					seen.state, seen.err = s.objects.capture(absolute(s.dir, seen.name), maxFile)
				}
			}
		})
	}
	workers.Wait()
	err := ctx.Err()
	for _, seen := range sightings {
		err = cmp.Or(err, seen.err)
	}
	return err
}

// scan brings the index up to date, and returns the differences.
func (s *scanner) scan(ctx context.Context) ([]change, error) {
	s.pass++
	sightings, err := s.look(ctx)
	if err == nil {
		err = s.read(ctx, sightings)
	}
	if err != nil {
		return nil, err
	}
	// Only what the earlier scan could have seen counts as created, or undo would delete files that were always there.
	unseen := map[string]bool{}
	for _, root := range s.roots {
		name := files.Name(s.dir, root)
		unseen[name], s.index[name] = s.index[name] == nil, &entry{state: state{Mode: unix.S_IFDIR}, pass: s.pass}
	}
	changes, movedIgnored := s.departures()
	for _, seen := range sightings {
		old := cmp.Or(s.index[seen.name], &entry{})
		switch {
		case old.Hash == ignored || unseen[filepath.Dir(seen.name)] || !old.exists() && (seen.ignored || movedIgnored[[2]int64{seen.inode, seen.mtime}]):
			unseen[seen.name] = true
		case old.state != seen.state || seen.Hash == uncovered && (old.size != seen.size || old.mtime != seen.mtime):
			changes = append(changes, change{Path: path(seen.name), Before: old.state, After: seen.state})
		}
		if seen.ignored {
			seen.Hash = ignored
		}
		s.dirty = s.dirty || old.state != seen.state
		if seen.pass = s.pass; seen.exists() {
			s.index[seen.name] = new(seen.entry)
		} else {
			delete(s.index, seen.name)
		}
	}
	slices.SortFunc(changes, byPath)
	return changes, nil
}

// departures drops what the scan did not meet: it is gone, or now lies in an ignored folder.
// It also returns the inode and time of the ignored paths among that, by which a rename shows.
func (s *scanner) departures() (changes []change, movedIgnored map[[2]int64]bool) {
	movedIgnored = map[[2]int64]bool{}
	for name, old := range s.index {
		if old.pass == s.pass {
			continue
		}
		delete(s.index, name)
		s.dirty = true
		if old.Hash == ignored {
			movedIgnored[[2]int64{old.inode, old.mtime}] = true
			continue
		}
		if !slices.ContainsFunc(s.roots, func(root string) bool { return files.Within(root, absolute(s.dir, name)) }) {
			continue // another run's added folder
		}
		var now state
		if !belowLink(absolute(s.dir, name)) {
			now, _ = s.objects.capture(absolute(s.dir, name), maxFile)
		}
		if now != old.state {
			changes = append(changes, change{Path: path(name), Before: old.state, After: now})
		}
	}
	return changes, movedIgnored
}
