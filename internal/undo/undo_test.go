package undo

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/files"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

type rig struct {
	testing.TB
	*Tracker
	notices string
}

func newRig(t testing.TB, dir string) *rig {
	w, err := workspace.Open(dir, workspace.Options{})
	Must(t, err)
	r := &rig{TB: t}
	r.Tracker = New(w, func(notice string) { r.notices += notice })
	return r
}

// user runs a command that the tracker does not see.
func (r *rig) user(source string) {
	command := exec.Command("bash", "-c", source)
	command.Dir = r.workspace.Dir
	_ = command.Run()
}

func (r *rig) call(source string) {
	_, err := r.Wrap(helve.Tool{
		Effects: func(helve.Call) (helve.Effects, error) { return helve.Effects{Command: source}, nil },
		Run:     func(context.Context, helve.Call) (helve.Result, error) { r.user(source); return helve.Result{}, nil },
	}).Run(r.Context(), helve.Call{})
	Must(r, err)
}

func (r *rig) turn(sources ...string) {
	r.Begin("s")
	for _, source := range sources {
		r.call(source)
	}
	r.End()
}

func (r *rig) do(act func(bool) (Report, error), force bool) string {
	report, err := act(force)
	Must(r, err)
	return report.String()
}

// tree describes all that undo promises to restore. Git's view has no folders, and of a mode only the x.
func tree(dir string, asGit bool) string {
	var b strings.Builder
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, _ error) error {
		info, _ := e.Info()
		mode := info.Mode()
		content, _ := os.Readlink(path)
		if e.Type().IsRegular() {
			content = Read(path)
		}
		if asGit {
			mode &= fs.ModeType | 0o100
		}
		if !asGit || !e.IsDir() {
			fmt.Fprintf(&b, "%q %v %q\n", path[len(dir):], mode, content)
		}
		return nil
	})
	return b.String()
}

func TestUndoRedoAndDiffAreExact(t *testing.T) {
	base := Isolate(t)
	Seed()
	name := rapid.SampledFrom([]string{"a", "d", "d/a", "d/e", "'d/e/x y'", "l", `$'\xd6\xd0"'`})
	step := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf(rapid.SampledFrom([]string{
			"echo %[2]s >> %[1]s", `printf 'caf\xe9\r\n\0' > %[1]s`, "printf x > %[1]s", ": > %[1]s", "rm -rf %[1]s", "mkdir -p %[1]s",
			"mv %s %s", "chmod 700 %[1]s", "rm -rf %[2]s; ln -s $PWD/%[1]s %[2]s",
		}).Draw(t, ""), name.Draw(t, ""), name.Draw(t, ""))
	})
	rapid.Check(t, func(rt *rapid.T) {
		dir, err := os.MkdirTemp(base, "")
		Must(t, err)
		r := newRig(t, dir)
		r.user("mkdir -p d/e; echo 1 > a; echo 2 > d/a; touch d/e/f; ln -s a l; cp -a . $PWD.copy")
		before := tree(dir, false)
		r.turn(strings.Join(rapid.SliceOfN(step, 1, 4).Draw(rt, "first"), "; "), step.Draw(rt, "second"))
		after := tree(dir, false)
		if after == before {
			return
		}
		patch, err := r.Diff(false)
		Must(t, err)
		apply := exec.Command("git", "apply", "--allow-empty")
		apply.Dir, apply.Stdin = dir+".copy", strings.NewReader(patch)
		if output, err := apply.CombinedOutput(); err != nil || tree(apply.Dir, true) != tree(dir, true) {
			rt.Fatalf("git apply: %v %s\n%s", err, output, patch)
		}
		if report := r.do(r.Undo, false); tree(dir, false) != before {
			rt.Fatalf("after undo:\n%s\n%s", report, tree(dir, false))
		}
		if report := r.do(r.Redo, false); tree(dir, false) != after {
			rt.Fatalf("after redo:\n%s\n%s", report, tree(dir, false))
		}
	})
}

func TestTheUsersWorkIsNeverLost(t *testing.T) {
	dir := Isolate(t)
	r := newRig(t, dir)
	state := func() string { return Read(dir, "a") + Read(dir, "b") + Read(dir, "c") }
	r.user("printf 0 | tee a b c")
	r.call("printf 1 | tee a b c")
	r.user("printf U >> c")
	r.turn("printf 2 >> c")
	r.user("printf U > b")
	Contains(t, r.do(r.Undo, false), "restored a", "left alone: b", "left alone: c")
	Equal(t, state(), "0U1U2")
	r.do(r.Undo, true)
	Equal(t, state(), "000")
	r.user("printf V > a")
	Contains(t, r.do(r.Redo, false), "left alone: a")
	Equal(t, state(), "VU1U2")
	r.do(r.Redo, true)
	Equal(t, state(), "1U1U2")
	r.do(r.Undo, false)
	Equal(t, state(), "VU1U2")
}

func TestWhatWasIgnoredIsNeverDeleted(t *testing.T) {
	dir := Isolate(t)
	r := newRig(t, dir)
	Write(t, dir, ".gitignore", "*.env\nbuild/\n", "a.env", "a", "b.env", "b", "build/x/out", "c", "src/f", "f")
	r.turn("mv b.env moved", "echo src > .gitignore; truncate -s 11M big; echo g > src/f")
	Contains(t, r.do(r.Undo, false), "not covered: big")
	Equal(t, Read(dir, "a.env")+Read(dir, "moved")+Read(dir, "build/x/out")+Read(dir, "src/f"), "abcf")
}

func TestTooLargeAWorkspaceIsSaidSo(t *testing.T) {
	defer func(n int64) { maxFiles = n }(maxFiles)
	maxFiles = 2
	r := newRig(t, Isolate(t))
	r.user("touch a b c")
	r.turn("touch d", "touch e")
	Equal(t, strings.Count(r.notices, "only the file tools"), 1)
	Equal(t, files.Exists(files.State("undo/objects")), false)
}

func TestTheStoreDropsItsOldestTurns(t *testing.T) {
	defer func(size int64, age time.Duration) { maxStore, grace = size, age }(maxStore, grace)
	maxStore, grace = 40_000, 0
	dir := Isolate(t)
	r := newRig(t, dir)
	previous := ""
	for range 30 {
		previous = Read(dir, "f")
		r.turn("printf " + rand.Text() + " > f")
	}
	objects, _ := statAll("/objects/*/*")
	Equal(t, len(objects) <= 10, true)
	r.do(r.Undo, false)
	Equal(t, Read(dir, "f"), previous)
}

// The fixture is a store of format 1: a whole turn, and then one whose helve was killed. Every later version must open it.
func TestFormat1(t *testing.T) {
	dir := Isolate(t)
	r := newRig(t, dir)
	Must(t, os.CopyFS(files.State("undo/objects"), os.DirFS("testdata/format1/objects")))
	Must(t, os.CopyFS(r.dir, os.DirFS("testdata/format1/workspace")))
	Write(t, dir, "a", "three\n", "sub/中", "new\n")
	Contains(t, r.do(r.Undo, false), "left alone: a: helve ended during a call")
	r.do(r.Undo, true)
	Equal(t, Read(dir, "a"), "two\n")
	r.do(r.Undo, true)
	Equal(t, Read(dir, "a")+Read(dir, "sub/中"), "one\n(missing)")
}

func BenchmarkScan(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	Must(b, err)
	Isolate(b)
	r := newRig(b, filepath.Join(strings.TrimSpace(string(root)), "src"))
	_, err = r.scan(b.Context())
	for Must(b, err); b.Loop(); {
		_, _ = r.scan(b.Context())
	}
}
