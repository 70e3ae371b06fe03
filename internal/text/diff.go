package text

import (
	"bytes"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns a unified diff of the bytes. It compares only the part that
// differs, so that a small change to a large file costs little.
func Diff(oldName, newName string, before, after []byte) string {
	start, tail := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for tail < min(len(before), len(after))-start && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	pastLine := func(tail int) int {
		_, rest, _ := bytes.Cut(before[len(before)-tail:], []byte("\n"))
		return len(rest)
	}
	start, tail = bytes.LastIndexByte(before[:start], '\n')+1, pastLine(tail)
	edits := udiff.Lines(string(before[start:len(before)-tail]), string(after[start:len(after)-tail]))

	// The context is added only now, or an edit among equal lines could slide into it.
	first := StartOfLines(before[:start], udiff.DefaultContextLines)
	for range udiff.DefaultContextLines {
		tail = pastLine(tail)
	}
	for i := range edits {
		edits[i].Start, edits[i].End = edits[i].Start+start-first, edits[i].End+start-first
	}
	diff, _ := udiff.ToUnifiedDiff(oldName, newName, string(before[first:len(before)-tail]), edits, udiff.DefaultContextLines)
	skipped := bytes.Count(before[:first], []byte("\n"))
	for _, hunk := range diff.Hunks {
		hunk.FromLine, hunk.ToLine = hunk.FromLine+skipped, hunk.ToLine+skipped
	}
	return diff.String()
}

// StartOfLines returns where the last n lines of chunk start.
func StartOfLines(chunk []byte, n int) int {
	start := len(chunk)
	for ; n > 0 && start > 0; n-- {
		start = bytes.LastIndexByte(chunk[:start-1], '\n') + 1
	}
	return start
}
