// Package text reads and changes text files so that no byte changes but those asked for.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// EncodingHint tells the model how to open a file that is not UTF-8.
const EncodingHint = `pass its encoding, such as "gbk", "shift_jis" or "latin1"`

// A Codec says how a file's bytes stand for text.
type Codec struct {
	BOM      string
	name     string            // empty if nothing says what the encoding is
	encoding encoding.Encoding // nil for UTF-8, whose bytes pass untouched
}

var withBOM = []Codec{
	{"\xef\xbb\xbf", "utf-8", nil},
	{"\xff\xfe", "utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", "utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// webNames maps spellings that programmers use to those that htmlindex knows.
var webNames = map[string]string{
	"cp936": "gbk", "cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5", "latin-1": "latin1", "iso-8859-1": "latin1",
	"euc_jp": "euc-jp", "euc_kr": "euc-kr", "utf16": "utf-16", "utf-16-le": "utf-16le", "utf-16-be": "utf-16be", "utf-8-sig": "utf-8",
}

// CodecFor returns what the BOM at the head of a file says, else the named encoding, else UTF-8.
func CodecFor(head []byte, name string) (Codec, error) {
	for _, c := range withBOM {
		if bytes.HasPrefix(head, []byte(c.BOM)) {
			return c, nil
		}
	}
	name = strings.ToLower(strings.TrimSpace(name))
	if known, ok := webNames[name]; ok {
		name = known
	}
	if name == "" {
		return Codec{}, nil
	}
	if name == "latin1" {
		return Codec{name: name, encoding: charmap.ISO8859_1}, nil // the web's latin1 is windows-1252
	}
	if name == "utf-16" && len(head) == 0 {
		return withBOM[1], nil // a new file needs the BOM to be recognised
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement {
		return Codec{}, fmt.Errorf("unknown encoding %q; use a name such as utf-8, gbk, big5, shift_jis, euc-kr, latin1 or windows-1252", name)
	}
	if found == unicode.UTF8 {
		found = nil
	}
	return Codec{name: name, encoding: found}, nil
}

// Reader decodes r, which starts after the BOM.
func (c Codec) Reader(r io.Reader) io.Reader {
	if c.encoding == nil {
		return r
	}
	return c.encoding.NewDecoder().Reader(r)
}

// IsBinary reports whether a file that starts with head is not text.
func (c Codec) IsBinary(head []byte) bool {
	return !strings.HasPrefix(c.name, "utf-16") && bytes.IndexByte(head[:min(len(head), 8000)], 0) >= 0
}

// Decode returns the text of a whole file.
func (c Codec) Decode(file []byte) string {
	file = bytes.TrimPrefix(file, []byte(c.BOM))
	if c.encoding != nil {
		file, _ = c.encoding.NewDecoder().Bytes(file) // bad bytes become U+FFFD, never an error
	}
	return string(file)
}

func (c Codec) encode(text string) (string, error) {
	if c.encoding == nil {
		return text, nil
	}
	encoded, err := c.encoding.NewEncoder().String(text)
	if err != nil {
		for _, r := range text {
			if _, err := c.encoding.NewEncoder().String(string(r)); err != nil {
				return "", fmt.Errorf("the encoding %s cannot hold %q", c.name, r)
			}
		}
	}
	return encoded, err
}

// sourceLength returns how many bytes at the start of source decode to n bytes of text.
func (c Codec) sourceLength(source []byte, n int) int {
	if c.encoding == nil || n == 0 {
		return n
	}
	_, consumed, _ := c.encoding.NewDecoder().Transform(make([]byte, n), source, true)
	return consumed
}

// unknown reports whether the file is in some encoding that nothing names.
func (c Codec) unknown(file []byte) bool { return c.name == "" && !utf8.Valid(file) }

var errWouldMix = errors.New("the file is not valid UTF-8, so text beyond ASCII could mix encodings; " + EncodingHint)

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Rewrite returns the bytes that replace a file with content. They keep its BOM, and its CRLF if it used no other ending.
func Rewrite(file []byte, content, encodingName string) ([]byte, error) {
	c, err := CodecFor(file, encodingName)
	if err != nil {
		return nil, err
	}
	if c.unknown(file) && !c.IsBinary(file) && !isASCII(content) {
		return nil, fmt.Errorf(`%w, or "utf-8" to convert it`, errWouldMix)
	}
	if old := c.Decode(file); strings.Contains(old, "\n") && strings.Count(old, "\r\n") == strings.Count(old, "\n") {
		content = strings.ReplaceAll(withLF(content), "\n", "\r\n")
	}
	if c.BOM != "" {
		content = strings.TrimPrefix(content, "\ufeff")
	}
	encoded, err := c.encode(content)
	return []byte(c.BOM + encoded), err
}

func withLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }
