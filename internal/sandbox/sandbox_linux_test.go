package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/helve/helve/internal/files"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

type rig struct {
	testing.TB
	*Sandbox
	dir, outside string
	notices      string
}

// newRig works outside /tmp, which commands may write.
func newRig(t testing.TB, setting string, prepare string) *rig {
	t.Setenv("TMPDIR", "/var/tmp")
	t.Setenv("GOTMPDIR", "/var/tmp")
	r := &rig{TB: t, dir: Isolate(t)}
	Must(t, os.Unsetenv("TMPDIR"))
	r.outside = filepath.Dir(r.dir)
	Write(t, files.Home(), ".ssh/id", "private", ".gitconfig", "[user]\nname=A\nemail=a@example.com\n")
	setUp := exec.Command("bash", "-ec", prepare)
	setUp.Dir = r.dir
	Must(t, setUp.Run())
	w, err := workspace.Open(r.dir, workspace.Options{KeyNames: []string{"MODEL_KEY"}, Secrets: []string{"*.pem"}})
	Must(t, err)
	r.Sandbox = New(w, setting, os.Environ(), func(notice string) { r.notices += notice })
	t.Cleanup(r.Close)
	if want := map[string]Kind{"auto": Namespaces, "landlock": Landlock, "off": None}[setting]; r.Kind(Policy{}) != want {
		t.Skip("this machine has no", want, r.notices)
	}
	return r
}

func (r *rig) run(p Policy, source string) string {
	null, err := os.Open(os.DevNull)
	Must(r, err)
	defer null.Close()
	output, into, err := os.Pipe()
	Must(r, err)
	defer output.Close()
	process, err := r.Start(p, Command{Argv: []string{"bash", "-c", source}, Stdin: null, Stdout: into, Stderr: into})
	Must(r, err)
	defer process.Release()
	Must(r, into.Close())
	text, _ := io.ReadAll(output)
	<-process.Done
	return string(text)
}

func TestWritesAndSecrets(t *testing.T) {
	for _, setting := range []string{"auto", "landlock"} {
		t.Run(setting, func(t *testing.T) {
			r := newRig(t, setting, "echo keep > ../keep")
			output := r.run(Policy{}, "echo x > ../keep; rm ../keep; ln ../keep twin && echo x > twin; cat ~/.ssh/id; mkdir a b; touch a/f; mv a/f b; grep CapEff /proc/self/status")
			Contains(t, output, "!private", "0000000000000000")
			Equal(t, Read(r.outside, "keep")+Read(r.dir, "b/f"), "keep\n")
			r.run(Policy{ReadOnly: true}, "touch new")
			Equal(t, Read(r.dir, "new"), "(missing)")
		})
	}
}

func TestOnlyAGrantReachesTheHostsListeners(t *testing.T) {
	r := newRig(t, "auto", "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	defer listener.Close()
	connect := fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d && echo $((6*7))th", listener.Addr().(*net.TCPAddr).Port)
	Contains(t, r.run(Policy{}, "echo kept > /tmp/note; "+connect), "!42th")
	Contains(t, r.run(Policy{Network: true}, "cat /tmp/note; "+connect), "kept", "42th")
}

func TestGitCannotBeMadeToRunAProgram(t *testing.T) {
	r := newRig(t, "auto", "git init -q; mkdir -p .git/hooks tools/hooks; git config core.hooksPath tools/hooks; echo {} > .mcp.json")
	config := Read(r.dir, ".git/config")
	r.run(Policy{}, `mv .git x; mv tools y; echo x >> .git/config; touch .git/hooks/a tools/hooks/a; echo x > .mcp.json; git add .; git commit -qm one; echo .. > .git/commondir`)
	Equal(t, Read(r.dir, ".git/config"), config)
	for _, name := range []string{".git/hooks/a", "tools/hooks/a", ".git/commondir", "x/HEAD"} {
		Equal(t, Read(r.dir, name), "(missing)")
	}
	Equal(t, r.run(Policy{}, "cat .mcp.json; git log --format=%s"), "{}\none\n")

	r.run(Policy{}, "(until [ -e now ]; do sleep 0.01; done; echo .. > .git/commondir) >/dev/null 2>&1 &")
	Write(t, r.dir, "now", "")
	for i := 0; i < 1000 && Read(r.dir, ".git/commondir") != "..\n"; i++ {
		time.Sleep(10 * time.Millisecond)
	}
	r.Close()
	Equal(t, Read(r.dir, ".git/commondir"), "(missing)")
}

func TestMasksReturnAfterAnEditorSaves(t *testing.T) {
	r := newRig(t, "auto", "printf 'MODEL_KEY=private\\nAPP=1\\n' > .env; mkdir d; echo private > d/a.pem")
	Contains(t, r.run(Policy{}, "cat .env d/a.pem; umount .env; cat .env"), "APP=1", "!private")
	for _, name := range []string{".env", "d/a.pem"} {
		Write(t, r.dir, "new", "MODEL_KEY=private\nAPP=2\n")
		Must(t, os.Rename(filepath.Join(r.dir, "new"), filepath.Join(r.dir, name)))
	}
	Contains(t, r.run(Policy{}, "cat .env d/a.pem"), "APP=2", "!private")
}

func TestATrackedFileIsNeverMasked(t *testing.T) {
	r := newRig(t, "auto", "git init -q; echo MODEL_KEY=k > .env; echo cert > a.pem; echo {} > .mcp.json; git add .; git commit -qm one")
	Equal(t, r.run(Policy{}, "git status --short; echo [] > .mcp.json"), "")
	Contains(t, r.notices, "git tracks .env", "git tracks a.pem")
}

func TestAForgedGitPointerGrantsNothing(t *testing.T) {
	r := newRig(t, "auto", "git init -q ../other; echo 'gitdir: ../other/.git' > .git")
	r.run(Policy{}, "touch ../other/.git/planted")
	Equal(t, Read(r.outside, "other/.git/planted"), "(missing)")
}

func TestAPointerBackFromInsideTheWorkspaceGrantsNothing(t *testing.T) {
	r := newRig(t, "auto", "touch ../HEAD; mkdir x; echo 'gitdir: x' > .git; echo $PWD/.git > x/gitdir")
	r.run(Policy{}, "touch ../planted")
	Equal(t, Read(r.outside, "planted"), "(missing)")
}

func TestNothingOutlivesTheSandbox(t *testing.T) {
	for _, setting := range []string{"auto", "landlock", "off"} {
		t.Run(setting, func(t *testing.T) {
			r := newRig(t, setting, "")
			r.run(Policy{Unconfined: setting == "off"}, `setsid bash -c 'for i in $(seq 500); do echo . >> beat; sleep 0.01; done' >/dev/null 2>&1 & until [ -s beat ]; do sleep 0.01; done`)
			r.Close()
			then := Read(r.dir, "beat")
			time.Sleep(100 * time.Millisecond)
			Equal(t, Read(r.dir, "beat"), then)
		})
	}
}

func BenchmarkCommand(b *testing.B) {
	r := newRig(b, "auto", "git init -q")
	b.Run("sandbox", func(b *testing.B) {
		for b.Loop() {
			r.run(Policy{}, "true")
		}
	})
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			Must(b, exec.Command("bash", "-c", "true").Run())
		}
	})
}
