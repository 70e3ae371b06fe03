package session

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/helve/helve"
	. "github.com/helve/helve/internal/testenv"
)

func store(t *testing.T, content string) (*Log, error) {
	dir := Isolate(t)
	Write(t, folder(dir), "abc.jsonl", content)
	s, err := Find("AB")
	Must(t, err)
	return Open(s)
}

// Every later version must open this fixture whole.
func TestFormat1(t *testing.T) {
	l, err := store(t, Read("testdata/format1.jsonl"))
	Must(t, err)
	defer l.Close()
	Equal(t, fmt.Sprint(len(l.messages), l.Damaged, l.Marks[0].Type, l.Marks[1].At), "5 []seen4")
	Equal(t, l.messages[1].Blocks[0], helve.Block{Type: helve.ThinkingBlock, Text: "hm", Data: "sig1"})
	Equal(t, l.messages[1].Usage, helve.Usage{Input: 1, Output: 2, CacheRead: 3, CacheWrite: 4})
	Contains(t, l.Markdown(), "## User\n\n看看 a.png", "**read_file**", "(an image)", "> A note.", "Done.")
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	fixture := []byte(Read("testdata/format1.jsonl"))
	l, err := store(t, string(bytes.Replace(fixture, []byte(`"A note."`), []byte("\x00\x00"), 1))+`{"type":"mess`)
	Must(t, err)
	Must(t, l.Append(t.Context(), helve.UserMessage("after")))
	_, err = Open(List("")[0])
	Contains(t, fmt.Sprint(err, Remove(List("")[0])), "in use", "!nil")
	l.Close()
	l, err = Load(List("")[0])
	Must(t, err)
	Equal(t, fmt.Sprint(len(l.messages), l.Damaged, l.messages[4].Text()), "5 [6 9]after")
}

func TestANewerFormatIsRefused(t *testing.T) {
	_, err := store(t, `{"type":"session","version":2,"title":{"new":"shape"}}`+"\n")
	Contains(t, fmt.Sprint(err), "upgrade helve")
}

func TestAnUnwritableLogSaysWhy(t *testing.T) {
	dir := Isolate(t)
	Write(t, os.Getenv("HOME"), ".local", "a file")
	Contains(t, fmt.Sprint(New(dir).Append(t.Context(), helve.UserMessage("x"))), "cannot be saved", "not a directory")
}

func FuzzReader(f *testing.F) {
	f.Add([]byte(Read(filepath.Join("testdata", "format1.jsonl"))))
	f.Fuzz(func(t *testing.T, damage []byte) {
		var l Log
		Must(t, l.parse(fmt.Appendf(nil, "{\"type\":\"session\",\"version\":1}\n%s\n%s\n", damage, `{"type":"message","message":{"role":"user","blocks":[{"type":"text","text":"last"}]}}`)))
		Equal(t, l.messages[len(l.messages)-1].Text(), "last")
		Contains(t, l.Markdown(), "last")
	})
}
