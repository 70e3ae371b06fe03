package event

import (
	"fmt"
	"strings"
	"unicode"
)

// Safe returns text that cannot drive a terminal or disguise itself. Control
// characters are shown, not dropped, so that an approval hides nothing.
func Safe(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r == '\n' || r == '\t':
			b.WriteRune(r)
		case r < ' ':
			b.WriteRune('␀' + r)
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&b, "<U+%04X>", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// OneLine is [Safe] on a single line.
func OneLine(text string) string { return strings.Join(strings.Fields(Safe(text)), " ") }
