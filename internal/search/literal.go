package search

import (
	"bytes"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// common lists bytes from the most to the least frequent in source code.
const common = " \te\ntrai,ons0c.ldu)(fpm/x1=g_h\"vb2:{}yAESTRIwkCO3N4D8LP6M-F5*;"

// A literal is text that a match must contain. Finding it is many times faster than running the expression.
type literal struct {
	text   []byte
	rarest int
}

// required returns literals of which every match of re holds at least one, or
// nil if it knows of none. If folded, they are to be sought in lower-cased text.
func required(re *syntax.Regexp) (literals []literal, folded bool) {
	texts := mustHold(re, &folded)
	for _, text := range texts {
		l := literal{text: []byte(text)}
		if folded {
			l.text = lowerASCII(nil, l.text)
		}
		for i, b := range l.text {
			if uint(strings.IndexByte(common, b)) > uint(strings.IndexByte(common, l.text[l.rarest])) {
				l.rarest = i
			}
		}
		literals = append(literals, l)
	}
	return literals, folded
}

func mustHold(re *syntax.Regexp, folded *bool) []string {
	var best []string
	consider := func(candidate []string) {
		if shortest(candidate) > shortest(best) {
			best = candidate
		}
	}
	switch re.Op {
	case syntax.OpLiteral:
		fold := re.Flags&syntax.FoldCase != 0
		*folded = *folded || fold
		for _, piece := range strings.FieldsFunc(string(re.Rune), func(r rune) bool { return r == utf8.RuneError || fold && foldsBeyondASCII(r) }) {
			consider([]string{piece})
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			consider(mustHold(sub, folded))
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			texts := mustHold(sub, folded)
			if best = append(best, texts...); texts == nil || len(best) > 16 {
				return nil
			}
		}
	}
	return best
}

// foldsBeyondASCII is true of é, and also of k, which matches the Kelvin sign.
func foldsBeyondASCII(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if other >= utf8.RuneSelf || r >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func lowerASCII(into, text []byte) []byte {
	into = append(into[:0], text...)
	for i, b := range into {
		if b-'A' < 26 {
			into[i] = b + 'a' - 'A'
		}
	}
	return into
}

// index returns the first offset from from on where l stands in text, or len(text).
func (l literal) index(text []byte, from int) int {
	for misses := 0; from+len(l.text) <= len(text); misses++ {
		if misses > 16+from/16 { // the byte is not rare here
			if at := bytes.Index(text[from:], l.text); at >= 0 {
				return from + at
			}
			break
		}
		at := bytes.IndexByte(text[from+l.rarest:], l.text[l.rarest])
		if at < 0 {
			break
		}
		if bytes.HasPrefix(text[from+at:], l.text) {
			return from + at
		}
		from += at + 1
	}
	return len(text)
}
