package shell

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxPending is how much of an unfinished line waits for its end.
const maxPending = 64 << 10

// A cleaner turns a command's bytes into the text that a terminal would have left on screen.
type cleaner struct {
	pending []byte
	// secrets are replaced wherever they stand.
	secrets []string
}

// write returns the clean text of the lines that p completes.
func (c *cleaner) write(p []byte) string {
	start := len(c.pending)
	c.pending = append(c.pending, p...)
	end := 0
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		end = start + i + 1
	} else if len(c.pending) > maxPending {
		if frame := bytes.LastIndexByte(c.pending[:len(c.pending)-1024], '\r'); frame > 0 {
			c.pending = slices.Delete(c.pending, 0, frame)
			return ""
		}
		for end = len(c.pending) - utf8.UTFMax; end > len(c.pending)-2*utf8.UTFMax && !utf8.RuneStart(c.pending[end]); {
			end--
		}
	}
	text := c.clean(c.pending[:end])
	c.pending = slices.Delete(c.pending, 0, end)
	return text
}

// flush returns the clean text of the unfinished line.
func (c *cleaner) flush() string {
	defer func() { c.pending = nil }()
	return c.clean(c.pending)
}

func (c *cleaner) clean(p []byte) string {
	text := string(p)
	if !isPlainASCII(p) {
		var b strings.Builder
		for line := range strings.Lines(strings.ToValidUTF8(text, "\ufffd")) {
			b.WriteString(cleanLine(line))
		}
		text = b.String()
	}
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, "[model key]")
	}
	return text
}

func isControl(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || 0x7f <= r && r < 0xa0 }

func isPlainASCII(p []byte) bool {
	for _, b := range p {
		if b-' ' >= 0x7f-' ' && b != '\n' && b != '\t' {
			return false
		}
	}
	return true
}

func cleanLine(line string) string {
	if !strings.ContainsFunc(line, isControl) {
		return line
	}
	body := strings.TrimSuffix(line, "\n")
	// Moving to the first column starts a new frame, as a carriage return does.
	frames := strings.TrimRight(ansi.Strip(firstColumn.Replace(body)), "\r")
	var shown []rune
	for _, r := range frames[strings.LastIndexByte(frames, '\r')+1:] {
		if r == '\b' {
			shown = shown[:max(len(shown)-1, 0)]
		} else if !isControl(r) {
			shown = append(shown, r)
		}
	}
	return string(shown) + line[len(body):]
}

var firstColumn = strings.NewReplacer("\x1b[G", "\r", "\x1b[0G", "\r", "\x1b[1G", "\r")
