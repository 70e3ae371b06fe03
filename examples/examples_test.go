package examples

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
)

func TestExamples(t *testing.T) {
	programs := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", programs, "./...").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	write := fake.Use("write_file", `{"path":"made","content":"x"}`)
	for _, c := range []struct {
		args         []string
		call         fake.Reply
		result, made string
	}{
		{[]string{"agent", "go"}, write, "Wrote 1 bytes", "x"},
		{[]string{"middleware", "go"}, write, "you may only read", "(missing)"},
		{[]string{"customtool", "-p", "go"}, fake.Use("word_count", `{"text":"a b c"}`), "3 words", "(missing)"},
	} {
		server := fake.New(t, c.call, fake.Say("Done."))
		program := exec.Command(filepath.Join(programs, c.args[0]), c.args[1:]...)
		program.Dir = Isolate(t)
		program.Env = append(os.Environ(), "ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL="+server.URL)
		answer, err := program.Output()
		Must(t, err)
		Equal(t, string(answer)+Read(program.Dir, "made"), "Done.\n"+c.made)
		Contains(t, server.Last().Body, c.result)
	}
}
