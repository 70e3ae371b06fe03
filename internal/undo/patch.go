package undo

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/text"
)

// gitMode is the mode as git knows it, or 0 for a folder or nothing.
func (s state) gitMode() uint32 {
	switch {
	case s.is(unix.S_IFLNK):
		return 0o120000
	case !s.is(unix.S_IFREG):
		return 0
	case s.Mode&0o100 != 0:
		return 0o100755
	}
	return 0o100644
}

// writePatch writes a change in the format that git apply reads.
func writePatch(w *strings.Builder, c change) error {
	from, to := c.Before.gitMode(), c.After.gitMode()
	if from == to && c.Before.Hash == c.After.Hash || from|to == 0 {
		return nil
	}
	if from != 0 && to != 0 && c.Before.is(unix.S_IFLNK) != c.After.is(unix.S_IFLNK) {
		return cmp.Or(writePatch(w, change{Path: c.Path, Before: c.Before}), writePatch(w, change{Path: c.Path, After: c.After}))
	}
	before, err := c.Before.content()
	after, failure := c.After.content()
	a, b := quote("a/"+string(c.Path)), quote("b/"+string(c.Path))
	fmt.Fprintf(w, "diff --git %s %s\n", a, b)
	switch {
	case from == 0:
		fmt.Fprintf(w, "new file mode %o\n", to)
		a = "/dev/null"
	case to == 0:
		fmt.Fprintf(w, "deleted file mode %o\n", from)
		b = "/dev/null"
	case from != to:
		fmt.Fprintf(w, "old mode %o\nnew mode %o\n", from, to)
	}
	if bytes.Equal(before, after) {
		return cmp.Or(err, failure)
	}
	fmt.Fprintf(w, "index %x..%x", blobID(from, before), blobID(to, after))
	if from == to {
		fmt.Fprintf(w, " %o", from)
	}
	if w.WriteString("\n"); bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		w.WriteString("GIT binary patch\n" + literal(after) + literal(before))
	} else {
		w.WriteString(text.Diff(a, b, before, after))
	}
	return cmp.Or(err, failure)
}

func quote(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' || b >= 0x7f && !utf8.ValidString(name) {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	if escaped.Len() == len(name) && !strings.Contains(name, " ") {
		return name
	}
	return `"` + escaped.String() + `"`
}

func blobID(mode uint32, content []byte) (id [sha1.Size]byte) {
	if mode == 0 {
		return id
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))
}

// literal is git's encoding of a whole binary file: deflated, then in its own base 85.
func literal(content []byte) string {
	const digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	var deflated bytes.Buffer
	z := zlib.NewWriter(&deflated)
	_, _ = z.Write(content)
	_ = z.Close()
	encoded := fmt.Appendf(nil, "literal %d\n", len(content))
	for row := range slices.Chunk(deflated.Bytes(), 52) {
		encoded = append(encoded, digits[9+len(row)])
		for group := range slices.Chunk(row, 4) {
			n := binary.BigEndian.Uint32(append(group, 0, 0, 0))
			encoded = append(encoded, digits[n/52200625], digits[n/614125%85], digits[n/7225%85], digits[n/85%85], digits[n%85])
		}
		encoded = append(encoded, '\n')
	}
	return string(encoded) + "\n"
}
