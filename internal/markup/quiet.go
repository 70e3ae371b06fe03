package markup

import (
	"slices"
	"strings"
)

// Quiet passes a stream's text on until a call may be starting, so that a screen does not show its markup.
type Quiet struct {
	Emit func(string)

	// held is the start of a line that may yet turn out to open a call. Once one does, silent is set.
	held            string
	midLine, silent bool
	inCode          fence
	// passed counts what has been passed on, less its blank space.
	passed int
}

// Write takes the next piece.
func (q *Quiet) Write(piece string) {
	if q.silent {
		return
	}
	rest := q.held + piece
	q.held = ""
	for rest != "" {
		line := firstLine(rest)
		ended := strings.HasSuffix(line, "\n")
		if !q.midLine {
			start := unindented(line)
			q.silent = !q.inCode.open() && (opener(start) == 0 || strings.HasPrefix(start, "{"))
			mayOpen := slices.ContainsFunc(openers, func(mark string) bool { return strings.HasPrefix(mark, start) })
			if q.silent || !ended && (mayOpen || mayBeFence(start)) {
				q.held = line
				return
			}
			q.inCode.see(line)
		}
		q.Emit(line)
		for i := range len(line) {
			q.passed += weight(line[i])
		}
		q.midLine, rest = !ended, rest[len(line):]
	}
}

// Held returns the end of the reply's final text that has not been passed on.
// Blank space does not count, because the final text joins and trims its blocks.
func (q *Quiet) Held(final string) string {
	if q.held == "" {
		return ""
	}
	at := 0
	for seen := 0; seen < q.passed && at < len(final); at++ {
		seen += weight(final[at])
	}
	// The line breaks before the held line have been passed on too.
	rest := final[at:]
	leading := rest[:len(rest)-len(skipSpace(rest))]
	return rest[strings.LastIndexByte(leading, '\n')+1:]
}

func weight(c byte) int {
	if c <= ' ' {
		return 0
	}
	return 1
}
