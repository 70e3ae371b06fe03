package builtin

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/files"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/internal/workspace"
)

func open(t *testing.T) (dir string, call func(name, input string) helve.Result) {
	dir = Isolate(t)
	w, err := workspace.Open(dir, workspace.Options{KeyNames: []string{"MODEL_KEY"}, Secrets: []string{"*.pem", "vault/"}})
	Must(t, err)
	tools := map[string]helve.Tool{}
	for _, tool := range Tools(w, nil) {
		tools[tool.Name] = tool
	}
	return dir, func(name, input string) helve.Result {
		result, err := tools[name].Run(t.Context(), helve.Call{Input: []byte(input)})
		return result.WithError(err)
	}
}

func link(t *testing.T, dir string, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		Must(t, os.Symlink(pairs[i+1], filepath.Join(dir, pairs[i])))
	}
}

func TestPaths(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "a/b/f", "deep", "a/f", "inside", "f", "top", "../outside/f", "private")
	link(t, dir, "out", "../outside", "dangling", "../outside/new", "deep", "a/b", "absolute", dir+"/a/f", "loop", "loop")
	for _, path := range []string{"../outside/f", "out/f", "dangling", "~/x", "missing/../out/f", "deep/../../../outside/f", dir + "-sibling/f"} {
		refusal, _, _ := strings.Cut(call("write_file", `{"content":"x","path":"`+path+`"}`).Text, "\n")
		Equal(t, refusal, "Error: Path escapes workspace: "+path)
	}
	for _, path := range []string{"deep/../f", "absolute", dir + "/a//f", "../work/a/f", "out/../work/a/f"} {
		Equal(t, call("read_file", `{"path":"`+path+`"}`).Text, "inside")
	}
	Contains(t, call("read_file", `{"path":"loop"}`).Text, "too many levels")
	Contains(t, call("glob", `{"pattern":"../outside/*"}`).Text, "escapes")
	Equal(t, call("glob", `{"pattern":"`+dir+`/a/**/f"}`).Text, "a/b/f\na/f")
}

func TestSecretsAndControls(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "conf/real", "MODEL_KEY=private", "app/.env", "\ufeffexport model_key = 'private'\r\n", "x/a.pem", "private", "vault/a", "private",
		".env.example", "MODEL_KEY=yours", "other/.env", "DB=1")
	link(t, dir, ".env", "conf/real", "hooks", ".git/hooks")
	for _, path := range []string{".env", "conf/real", "app/.env", "x/a.pem", "vault/a"} {
		Contains(t, call("read_file", `{"path":"`+path+`"}`).Text, "holds secrets")
	}
	Equal(t, call("grep", `{"pattern":"private|yours|DB"}`).Text, ".env.example:1:MODEL_KEY=yours\nother/.env:1:DB=1")
	for _, path := range []string{".git/config", "hooks/pre-commit", ".Helve/config.toml", "sub/.mcp.json"} {
		Contains(t, call("write_file", `{"content":"x","path":"`+path+`"}`).Text, "is protected")
	}
}

func TestAWriteKeepsWhatItWasNotAskedToChange(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "../twin", "one\n")
	target := filepath.Join(dir, "target")
	Must(t, os.Link(filepath.Join(dir, "../twin"), target))
	Must(t, os.Chmod(target, 0o750))
	owner := os.Getuid()
	if os.Chown(target, 4417, 4417) == nil {
		owner = 4417
	}
	link(t, dir, "alias", "target")
	Contains(t, call("edit_file", `{"path":"alias","old_text":"one","new_text":"two"}`).Diff, "-one\n+two\n")
	info, err := os.Lstat(target)
	Must(t, err)
	Equal(t, info.Mode(), 0o750)
	Equal(t, int(info.Sys().(*syscall.Stat_t).Uid), owner)
	Equal(t, Read(target)+Read(dir, "../twin")+call("read_file", `{"path":"."}`).Text, "two\none\nalias\ntarget")
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "f", "old")
	var limit syscall.Rlimit
	Must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	result := call("write_file", `{"path":"f","content":"`+strings.Repeat("x", 2<<20)+`"}`)
	Must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	Equal(t, result.Text+Read(dir, "f")+call("read_file", `{"path":"."}`).Text, "Error: f: file too largeoldf")
}

func TestAWriteNeverBuriesWhatTheModelHasNotSeen(t *testing.T) {
	dir, call := open(t)
	const write = `{"path":"f","content":"model"}`
	Write(t, dir, "f", "a b")
	call("read_file", `{"path":"f","limit":1}`)
	Write(t, dir, "f", "a c")
	call("edit_file", `{"path":"f","old_text":"a","new_text":"x"}`)
	Contains(t, call("write_file", write).Text, "Read it again")
	call("read_file", `{"path":"f"}`)
	Write(t, dir, "f", "x c")
	Equal(t, call("write_file", write).Text, "Wrote 5 bytes to f")
}

func TestNearNames(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "Docs/cafe\u0301 9\u202fAM.png", "", "main.go", "")
	for asked, near := range map[string]string{"Docs/café 9 am.png": "Docs/cafe\u0301 9\u202fAM.png", "mian.go": "main.go", "main.py": "main.go", "docs/x": "Docs"} {
		Contains(t, call("read_file", `{"path":"`+asked+`"}`).Text, "Did you mean: "+near)
	}
	Equal(t, files.Exists(filepath.Join(dir, "docs/x")), false)
}

func TestImagesAreScaledOrRefused(t *testing.T) {
	dir, call := open(t)
	var wide bytes.Buffer
	Must(t, png.Encode(&wide, image.NewGray(image.Rect(0, 0, 4000, 100))))
	Write(t, dir, "wide.txt", wide.String(), "cut.png", wide.String()[:wide.Len()/2], "bomb.gif", "GIF89a\xff\xff\xff\xff\x00\x00\x00")
	scaled, err := png.DecodeConfig(base64.NewDecoder(base64.StdEncoding, strings.NewReader(call("read_file", `{"path":"wide.txt"}`).Images[0].Data)))
	Must(t, err)
	Equal(t, image.Pt(scaled.Width, scaled.Height), image.Pt(2000, 50))
	Write(t, dir, "odd.png", wide.String()[:33]+"\x00\x00\x00\x01iCCPxBAD!"+wide.String()[33:])
	Equal(t, len(call("read_file", `{"path":"odd.png"}`).Images), 1)
	Contains(t, call("read_file", `{"path":"cut.png"}`).Text, "Error", "broken")
	Contains(t, call("read_file", `{"path":"bomb.gif"}`).Text, "Error", "too large")
}

func TestErrorsGiveTheWayOn(t *testing.T) {
	dir, call := open(t)
	Write(t, dir, "src/deep/app.py", "x = 1\n", "notes.txt", "")
	for _, c := range [][3]string{
		{"read_file", `{"path":"/path/to/src/deep/app.py"}`, "Did you mean: src/deep/app.py"},
		{"read_file", `{"path":"/path/to/app.py"}`, "Did you mean: src/deep/app.py"},
		{"read_file", `{"path":"app.py"}`, "Did you mean: src/deep/app.py"},
		{"read_file", `{"path":"nowhere.md"}`, "write_file creates a file"},
		{"grep", `{"pattern":"x","path":"deep"}`, "Did you mean: src/deep"},
		{"write_file", `{"path":"/path/to/new.py","content":""}`, "relative to the workspace"},
		{"write_file", `{"file_path":"a","content":""}`, "the arguments are: path, content, encoding (optional)"},
		{"edit_file", `{"path":"notes.txt","old_text":"zzz","new_text":"y"}`, "Call read_file"},
		{"edit_file", `{"path":"notes.txt","old_text":"z","new_text":"y","replaceAll":true}`, "replace_all (optional)"},
	} {
		Contains(t, call(c[0], c[1]).Text, "Error: ", c[2])
	}
}

func TestAnObjectIsWrittenAsJSONAndARemarkIsIgnored(t *testing.T) {
	dir, call := open(t)
	call("write_file", `{"content":{"z":1.0,"a":["<中>"]},"path":"a.json","description":"Write it"}`)
	Equal(t, Read(dir, "a.json"), "{\n  \"z\": 1.0,\n  \"a\": [\n    \"<中>\"\n  ]\n}\n")
	Contains(t, call("write_file", `{"path":"a.txt","content":["lines?"]}`).Text, "must be of type string")
	Contains(t, call("edit_file", `{"path":"a.json","old_text":"}","new_text":""}`).Text, "Edited", "no longer valid JSON")
}
