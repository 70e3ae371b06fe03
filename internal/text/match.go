package text

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// A span is a range of bytes.
type span struct{ start, end int }

// A view is a text with some differences folded away, and the way back to the original's offsets.
type view struct {
	text   string
	shifts []shift
}

// From the view's offset from on, the original's offset is greater by extra.
type shift struct{ from, extra int }

// original maps an offset back. Where bytes were dropped, it gives the place before them.
func (v view) original(offset int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return v.shifts[i].from > offset })
	if i == 0 {
		return offset
	}
	return offset + v.shifts[i-1].extra
}

// plain maps typographic quotes, dashes and spaces to what a keyboard types.
func plain(r rune) (byte, bool) {
	for ascii, fancy := range [...]string{"‘’‚‛", "“”„‟", "‐‑‒–—―−", "\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"} {
		if r >= 0xa0 && r <= 0x3000 && strings.ContainsRune(fancy, r) {
			return `'"- `[ascii], true
		}
	}
	return 0, false
}

// fold turns CRLF into LF and, if loose, also drops trailing blanks and makes typography plain.
func fold(text string, loose bool) view {
	if !loose && !strings.Contains(text, "\r\n") {
		return view{text: text}
	}
	var v view
	var folded strings.Builder
	folded.Grow(len(text))
	extra := 0
	for line := range strings.Lines(text) {
		body, ending := cutEnding(line)
		if !loose {
			folded.WriteString(body)
		} else {
			body = strings.TrimRightFunc(body, func(r rune) bool { b, _ := plain(r); return r == ' ' || r == '\t' || b == ' ' })
			for rest := body; rest != ""; {
				r, size := utf8.DecodeRuneInString(rest)
				if b, ok := plain(r); ok {
					folded.WriteByte(b)
					extra += size - 1
					v.shifts = append(v.shifts, shift{folded.Len(), extra})
				} else {
					folded.WriteString(rest[:size])
				}
				rest = rest[size:]
			}
		}
		if ending != "" {
			folded.WriteByte('\n')
			if dropped := len(line) - len(body) - 1; dropped > 0 {
				extra += dropped
				v.shifts = append(v.shifts, shift{folded.Len(), extra})
			}
		}
	}
	v.text = folded.String()
	return v
}

func cutEnding(line string) (body, ending string) {
	if body, ok := strings.CutSuffix(line, "\n"); ok {
		body = strings.TrimSuffix(body, "\r")
		return body, line[len(body):]
	}
	return line, ""
}

// find returns where old stands in text. Loose matches may overlap, since any second one makes the first a guess.
func find(text, old string, loose bool) []span {
	v, wanted := fold(text, loose), fold(old, loose).text
	if wanted == "" || loose && strings.TrimSpace(wanted) == "" {
		return nil
	}
	// Blanks at the end of old are only trailing if the line ends there.
	endsLine := loose && fold(old+".", true).text != wanted+"." && !strings.HasSuffix(old, "\r")
	var spans []span
	for from := 0; !loose || len(spans) < maxListed; {
		at := strings.Index(v.text[from:], wanted)
		if at < 0 {
			break
		}
		start, end := from+at, from+at+len(wanted)
		if from = end; loose {
			from = start + 1
		}
		if (!endsLine || end == len(v.text) || v.text[end] == '\n') && (!loose || !guessesIndent(v.text, start)) {
			spans = append(spans, span{v.original(start), v.original(end)})
		}
	}
	return spans
}

// guessesIndent reports whether a match starts in the middle of a line's indentation.
func guessesIndent(text string, start int) bool {
	blank := func(b byte) bool { return b == ' ' || b == '\t' }
	return start > 0 && blank(text[start]) && blank(text[start-1])
}

// lineNumbers returns the lines on which the first spans start.
func lineNumbers(text string, spans []span) []int {
	var numbers []int
	line, counted := 1, 0
	for _, s := range spans[:min(len(spans), maxListed)] {
		line, counted = line+strings.Count(text[counted:s.start], "\n"), s.start
		numbers = append(numbers, line)
	}
	return numbers
}
