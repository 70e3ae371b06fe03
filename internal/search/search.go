// Package search finds files by name and by content, in process.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"regexp/syntax"
	"runtime"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/text"
	"github.com/helve/helve/internal/walk"
	"github.com/helve/helve/internal/workspace"
)

const (
	maxLines   = 1000
	maxContext = 50
	// batchSize is how many files a worker takes at once. Handing over each by itself costs more than searching it.
	batchSize = 16
)

var errEnough = errors.New("enough found")

// A listing gathers the lines of a result up to its caps.
type listing struct {
	lines []string
	size  int
	more  bool
}

func (l *listing) add(line string) error {
	l.size += utf8.RuneCountInString(line) + 1
	if l.more = l.more || len(l.lines) == maxLines || l.size > text.MaxBody; l.more {
		return errEnough
	}
	l.lines = append(l.lines, line)
	return nil
}

func (l *listing) result(err error, none string) (string, error) {
	switch {
	case err != nil && !errors.Is(err, errEnough):
		return "", err
	case len(l.lines) == 0:
		return none, nil
	case l.more:
		l.lines = append(l.lines, "... (there are more; narrow the pattern or the path)")
	}
	return strings.Join(l.lines, "\n"), nil
}

// eachFile visits what is not a folder, ignored or secret, and whose path below the start matches glob.
func eachFile(ctx context.Context, w *workspace.Workspace, start workspace.Place, dir *os.File, glob string, visit func(e walk.Entry, name string) error) error {
	if !doublestar.ValidatePattern(glob) {
		return fmt.Errorf("%q is not a valid glob; look for an unclosed bracket or brace", glob)
	}
	base, _ := doublestar.SplitPattern(glob)
	return walk.Walk(dir, start.Path, w.Dir, func(e walk.Entry) error {
		below := strings.TrimPrefix(e.Path[len(start.Path):], "/")
		if e.Ignored || e.Type.IsDir() && base != "." && !strings.HasPrefix(base+"/", below+"/") && !strings.HasPrefix(below, base+"/") {
			return fs.SkipDir
		}
		if e.Type.IsDir() || glob != "" && !doublestar.MatchUnvalidated(glob, below) || w.IsSecret(e.Path) {
			return ctx.Err()
		}
		return visit(e, path.Join(start.Name, below))
	})
}

// Glob lists the files below start that match the pattern.
func Glob(ctx context.Context, w *workspace.Workspace, start workspace.Place, pattern string) (string, error) {
	dir, info, err := start.Open()
	if err != nil {
		return "", err
	}
	defer dir.Close()
	if !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; leave path out, or call read_file for this file", start.Name)
	}
	var l listing
	err = eachFile(ctx, w, start, dir, pattern, func(_ walk.Entry, name string) error { return l.add(name) })
	return l.result(err, "No files match. (Start with **/ to look in subfolders. An ignored folder is searched only if it is the path.)")
}

// A Query says what [Grep] looks for.
type Query struct {
	Pattern, Glob         string
	IgnoreCase, FilesOnly bool
	Context               int
}

func (q Query) scanners() (func() *scanner, error) {
	if q.Context < 0 || q.Context > maxContext {
		return nil, fmt.Errorf("context must be from 0 to %d", maxContext)
	}
	pattern := q.Pattern
	if q.IgnoreCase {
		pattern = "(?i)" + pattern
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("%w (the syntax is RE2; escape punctuation with a backslash)", err)
	}
	tree, _ := syntax.Parse(pattern, syntax.Perl)
	literals, folded := required(tree.Simplify())
	return func() *scanner {
		return &scanner{Query: q, re: re, literals: literals, folded: folded, buffer: make([]byte, chunkSize), next: make([]int, len(literals))}
	}, nil
}

// Grep lists the matching lines in the file, or below the folder, at start.
func Grep(ctx context.Context, w *workspace.Workspace, start workspace.Place, q Query) (string, error) {
	newScanner, err := q.scanners()
	if err != nil {
		return "", err
	}
	file, info, err := start.Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	var l listing
	if !info.IsDir() {
		for _, line := range newScanner().file(ctx, file, start.Name) {
			_ = l.add(line)
		}
		return l.result(ctx.Err(), "No matches.")
	}
	if q.Glob = strings.TrimPrefix(q.Glob, "./"); q.Glob != "" && !strings.Contains(q.Glob, "/") {
		q.Glob = "**/" + q.Glob
	}
	err = inParallel(ctx, newScanner, &l, func(ctx context.Context, submit func(openFile)) error {
		return eachFile(ctx, w, start, file, q.Glob, func(e walk.Entry, name string) error {
			if !e.Type.IsRegular() {
				return nil
			}
			if fd, err := e.Open(); err == nil {
				submit(openFile{fd, name})
			}
			return nil
		})
	})
	return l.result(err, "No matches.")
}

// An openFile is a bare descriptor, which spares the system calls that an os.File makes.
type openFile struct {
	fd   int
	name string
}

func (f openFile) Read(p []byte) (int, error) {
	n, err := unix.Read(f.fd, p)
	if n <= 0 || err != nil {
		return 0, io.EOF
	}
	return n, nil
}

type batch struct {
	files []openFile
	found chan []string
}

// inParallel searches the files that produce submits, and lists what they hold in that order.
func inParallel(parent context.Context, newScanner func() *scanner, l *listing, produce func(context.Context, func(openFile)) error) error {
	ctx, enough := context.WithCancel(parent)
	defer enough()
	workers := min(runtime.GOMAXPROCS(0), 8)
	work, inOrder := make(chan batch, workers), make(chan batch, 4*workers)
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			s := newScanner()
			for b := range work {
				var found []string
				for _, f := range b.files {
					found = append(found, s.file(ctx, f, f.name)...)
					_ = unix.Close(f.fd)
				}
				b.found <- found
			}
		})
	}
	running.Go(func() {
		for b := range inOrder {
			for _, line := range <-b.found {
				if l.add(line) != nil {
					enough()
				}
			}
		}
	})

	var pending []openFile
	flush := func() {
		b := batch{pending, make(chan []string, 1)}
		inOrder <- b
		work <- b
		pending = nil
	}
	err := produce(ctx, func(f openFile) {
		if pending = append(pending, f); len(pending) == batchSize {
			flush()
		}
	})
	flush()
	close(work)
	close(inOrder)
	running.Wait()
	if l.more {
		return nil
	}
	return cmp.Or(err, parent.Err())
}
