package search

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helve/helve/internal/text"
)

const (
	chunkSize = 128 << 10
	// maxBuffer bounds memory. A line that is longer still is searched in pieces.
	maxBuffer = 8 << 20
	// maxShown is how many characters of a line are shown.
	maxShown = 300
)

// A scanner searches one file after another, a chunk at a time.
type scanner struct {
	Query
	re       *regexp.Regexp
	literals []literal
	folded   bool

	buffer, lowered []byte
	next            []int // where each literal stands next

	name    string
	found   []string
	printed int // the number of the last line in found
	owed    int // lines of context still to come after a match
}

// file returns the lines to show for one file.
func (s *scanner) file(ctx context.Context, r io.Reader, name string) []string {
	s.name, s.found, s.printed, s.owed = name, nil, 0, 0
	size, err := io.ReadFull(r, s.buffer[:chunkSize])
	codec, _ := text.CodecFor(s.buffer[:size], "")
	if codec.IsBinary(s.buffer[:size]) {
		return nil
	}
	if codec.BOM != "" {
		r = codec.Reader(io.MultiReader(bytes.NewReader(slices.Clone(s.buffer[len(codec.BOM):size])), r))
		size, err = 0, nil
	}
	// The buffer holds size bytes. Those before from are context; the line at from is numbered line.
	for from, line := 0, 1; ctx.Err() == nil; {
		end := size
		if err == nil {
			end = from + bytes.LastIndexByte(s.buffer[from:size], '\n') + 1
			if end == from && size >= maxBuffer {
				end = size
			}
		}
		if s.lines(s.buffer[:end], from, line); err != nil || s.full() {
			break
		}
		line += bytes.Count(s.buffer[from:end], []byte("\n"))
		kept := max(text.StartOfLines(s.buffer[:end], s.Context), end-chunkSize)
		size, from = copy(s.buffer, s.buffer[kept:size]), end-kept
		if size > len(s.buffer)/2 && len(s.buffer) < maxBuffer {
			s.buffer = append(s.buffer, make([]byte, len(s.buffer))...)
		}
		var n int
		n, err = io.ReadFull(r, s.buffer[size:])
		size += n
	}
	return s.found
}

func (s *scanner) full() bool { return len(s.found) > maxLines || s.FilesOnly && len(s.found) > 0 }

// lines searches the whole lines in chunk from offset from on, the first of which is numbered line.
func (s *scanner) lines(chunk []byte, from, line int) {
	haystack := chunk
	if s.folded {
		s.lowered = lowerASCII(s.lowered, chunk)
		haystack = s.lowered
	}
	for i := range s.next {
		s.next[i] = -1
	}
	for from < len(chunk) && !s.full() {
		if s.owed == 0 && s.literals != nil {
			candidate := s.candidate(haystack, from)
			if candidate == len(chunk) {
				return
			}
			start := from + bytes.LastIndexByte(chunk[from:candidate], '\n') + 1
			from, line = start, line+bytes.Count(chunk[from:start], []byte("\n"))
		}
		body, _, _ := bytes.Cut(chunk[from:], []byte("\n"))
		if s.re.Match(bytes.TrimSuffix(body, []byte("\r"))) {
			s.match(chunk[:from], body, line)
		} else if s.owed > 0 {
			s.owed--
			s.show(body, line, '-')
		}
		from, line = from+len(body)+1, line+1
	}
}

func (s *scanner) candidate(haystack []byte, from int) int {
	for i, l := range s.literals {
		if s.next[i] < from {
			s.next[i] = l.index(haystack, from)
		}
	}
	return slices.Min(s.next)
}

func (s *scanner) match(before, body []byte, line int) {
	if s.FilesOnly {
		s.found = []string{s.name}
		return
	}
	before = before[text.StartOfLines(before, min(s.Context, line-s.printed-1)):]
	number := line - bytes.Count(before, []byte("\n"))
	if s.Context > 0 && s.printed > 0 && number > s.printed+1 {
		s.found = append(s.found, "--")
	}
	for earlier := range bytes.Lines(before) {
		s.show(earlier, number, '-')
		number++
	}
	s.show(body, line, ':')
	s.owed = s.Context
}

// show adds a line to the result. Of a long one it keeps the part around the match.
func (s *scanner) show(body []byte, line int, mark rune) {
	body = bytes.TrimRight(body, "\r\n")
	lead := ""
	if len(body) > maxShown && utf8.RuneCount(body[:min(len(body), 5*maxShown)]) > maxShown {
		if at := s.re.FindIndex(body); at != nil && at[0] > maxShown/2 {
			body, lead = bytes.TrimLeftFunc(body[at[0]-maxShown/4:], func(r rune) bool { return r == utf8.RuneError }), "[cut] ..."
		}
	}
	shown := text.Head(string(body[:min(len(body), 5*maxShown)]), maxShown)
	if len(shown) < len(body) {
		shown += "... [cut]"
	}
	s.found, s.printed = append(s.found, fmt.Sprintf("%s%c%d%[2]c%[4]s%s", s.name, mark, line, lead, strings.ToValidUTF8(shown, "\ufffd"))), line
}
