package text

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/helve/helve/internal/testenv"
)

func TestEdits(t *testing.T) {
	const gbk = "\xd6\xd0\xce\xc4"
	for _, c := range []struct {
		file string
		edit Edit
		want string
	}{
		{"a\r\nb\r\n", Edit{Old: "a", New: "a\nx"}, "a\r\nx\r\nb\r\n"},
		{"a\r\nb\nc\r\nd", Edit{Old: "a\nb\nc\nd", New: "A\nb\nC\nd\ne"}, "A\r\nb\nC\r\nd\r\ne"},
		{"a\r\nb\n", Edit{Old: "a\n", New: "a\nx\n"}, "a\r\nx\r\nb\n"},
		{"a\r\nb\r\nc", Edit{Old: "\nb", New: ""}, "a\r\nc"},
		{"a\r\nb\r\n", Edit{Old: "a\r\nb", New: "a\nb"}, "a\nb\r\n"},
		{"a\r\nb\r\n", Edit{Old: "a\r\nb", New: "x\r\ny"}, "x\r\ny\r\n"},
		{"x x\nx", Edit{Old: "x", New: "$1x", All: true}, "$1x $1x\n$1x"},
		{"k = “v”  \nn = 1\n", Edit{Old: "k = \"v\"\nn = 1", New: "k = \"v\"\nn = 2"}, "k = “v”  \nn = 2\n"},
		{"foobar\n", Edit{Old: "foo ", New: "x"}, "error: text not found"},
		{"\tif a {\n\t\tb()\n", Edit{Old: "if a {\n    b()", New: "c"}, "error: \tif a {\n\t\tb()"},
		{"    a \n    b\n", Edit{Old: "  a\n    b", New: "c"}, "error: text not found"},
		{"a \nb\na  \nb\n", Edit{Old: "a\nb", New: "c"}, "error: lines 1, 3"},
		{"a", Edit{Old: "a", New: "a"}, "error: the same"},
		{gbk + "\nx", Edit{Old: "x", New: "y"}, gbk + "\ny"},
		{gbk + "\nx", Edit{Old: "x", New: "é"}, "error: mix encodings"},
		{"\x95\x5c\n", Edit{Old: `\`, New: "/"}, "error: inside a character"},
		{gbk, Edit{Old: "文", New: "🙂", Encoding: "GBK"}, "error: cannot hold"},
		{"caf\xe9", Edit{Old: "é", New: "€", Encoding: "latin1"}, "error: cannot hold"},
		// Shift JIS has two codes for this sign, and \xff is no character at all.
		{"\x87\x90 a \xff", Edit{Old: "≒ a", New: "≒ b", Encoding: "shift_jis"}, "\x87\x90 b \xff"},
		{"a", Edit{Old: "a", New: "b", Encoding: "klingon"}, "error: unknown encoding"},
	} {
		outcome, err := c.edit.Apply([]byte(c.file))
		if want, fails := strings.CutPrefix(c.want, "error: "); fails {
			Contains(t, fmt.Sprint(err), want)
		} else {
			Must(t, err)
			Equal(t, string(outcome.File), want)
		}
	}
}

// The expected file is built from parts, independently of the matcher.
func TestAnEditChangesOnlyItsOwnBytes(t *testing.T) {
	Seed()
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom([]struct{ bom, name, letters string }{
			{"", "", "a中🙂"}, {"\xef\xbb\xbf", "", "a中🙂"}, {"\xff\xfe", "", "a中🙂"}, {"\xfe\xff", "", "a中🙂"},
			{"", "gbk", "a中丂"}, {"", "shift_jis", "a表ｱ"}, {"", "latin1", "aéÿ"},
		}).Draw(t, "codec")
		word := rapid.StringOfN(rapid.RuneFrom([]rune(c.letters+" \t")), 0, 5, -1)
		var lines, endings []string
		for i := range rapid.IntRange(1, 6).Draw(t, "lines") {
			lines = append(lines, fmt.Sprintf("<%d>%s", i, word.Draw(t, "line")))
			endings = append(endings, rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "ending"))
		}
		codec, _ := CodecFor([]byte(c.bom), c.name)
		file := func() []byte {
			var b strings.Builder
			for i := range lines {
				b.WriteString(lines[i] + endings[i])
			}
			encoded, _ := codec.encode(b.String() + "end")
			return []byte(c.bom + encoded)
		}
		first := rapid.IntRange(0, len(lines)-1).Draw(t, "first")
		last := rapid.IntRange(first, len(lines)-1).Draw(t, "last")
		changed := rapid.IntRange(first, last).Draw(t, "changed")
		before, old := file(), strings.Join(lines[first:last+1], "\n")
		replacement := rapid.SliceOfN(word, 1, 3).Draw(t, "replacement")
		lines[changed] = "+" + strings.Join(replacement, "\n+")
		edit := Edit{Old: old, New: strings.Join(lines[first:last+1], "\n"), Encoding: c.name}
		lines[changed] = strings.ReplaceAll(lines[changed], "\n", endings[changed])

		if outcome, err := edit.Apply(before); err != nil || !bytes.Equal(outcome.File, file()) {
			t.Fatalf("%+v on %q gave %q, %v; want %q", edit, before, outcome.File, err, file())
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add("a \r\n“b”\n", "a\n\"b\"", "c\nd", "", false)
	f.Add("\xff\xfea\x00\n\x00", "a\n", "", "", true)
	f.Add("\xd6\xd0a\r\n", "中a", "\r", "gbk", true)
	f.Fuzz(func(t *testing.T, file, old, replacement, encoding string, all bool) {
		// Arguments come from JSON, so they are UTF-8.
		old, replacement = strings.ToValidUTF8(old, ""), strings.ToValidUTF8(replacement, "")
		outcome, err := Edit{old, replacement, all, encoding}.Apply([]byte(file))
		codec, _ := CodecFor([]byte(file), encoding)
		if err != nil || outcome.Loose || codec.name != "" || strings.Contains(file+old+replacement, "\r") {
			return
		}
		if want := strings.Replace(file, old, replacement, map[bool]int{true: -1, false: 1}[all]); string(outcome.File) != want {
			t.Fatalf("got %q, want %q", outcome.File, want)
		}
	})
}

func TestRewrite(t *testing.T) {
	for _, c := range [][3]string{
		{"\xef\xbb\xbfa\r\n", "b\nc\r\n", "\xef\xbb\xbfb\r\nc\r\n"}, {"a\r\nb\n", "c\n", "c\n"}, {"\xff\xfea\x00", "b", "\xff\xfeb\x00"}, {"", "a\r\n", "a\r\n"},
	} {
		got, err := Rewrite([]byte(c[0]), c[1], "")
		Must(t, err)
		Equal(t, string(got), c[2])
	}
	_, err := Rewrite([]byte("caf\xe9"), "caf\ufffd", "")
	Contains(t, fmt.Sprint(err), "encoding")
}

func TestPagesAddUpToTheFile(t *testing.T) {
	file := strings.Repeat("第 🙂 行\n", 20_000)
	var whole strings.Builder
	for offset := 1; offset > 0; {
		page, err := Page(t.Context(), strings.NewReader(file), offset, 0)
		Must(t, err)
		body, trailer, _ := strings.Cut(page, "... (")
		whole.WriteString(body)
		offset = 0
		_, _ = fmt.Sscanf(trailer, "%d more lines) Continue with offset %d", new(int), &offset)
	}
	Equal(t, whole.String() == file, true)

	page, err := Page(t.Context(), strings.NewReader(strings.Repeat("中", 100_000)+"\r\nnext"), 1, 0)
	Must(t, err)
	Equal(t, page, strings.Repeat("中", maxLine)+"... [line cut at 10000 characters]\nnext")
}
