package markup

import (
	"strings"
	"unicode/utf8"
)

const (
	shortestFence = 3
	longestFence  = 16
	// listMarks may stand before a fence that opens an item of a list.
	listMarks = "-*+.)0123456789 "
)

// A fence follows a text's lines into and out of Markdown's code blocks. It holds the marks that opened the block.
type fence string

func (f fence) open() bool { return f != "" }

func (f *fence) see(line string) {
	line = strings.TrimLeft(line, " \t")
	if !f.open() {
		line = strings.TrimLeft(line, listMarks)
	}
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return
	}
	after := strings.TrimLeft(line, line[:1])
	marks := line[:len(line)-len(after)]
	switch {
	case !f.open() && !strings.Contains(after, "`"):
		*f = fence(marks)
	case f.open() && strings.HasPrefix(marks, string(*f)) && blank(after):
		*f = ""
	}
}

// mayBeFence reports whether more of the line must arrive before a fence can be told.
func mayBeFence(start string) bool {
	return len(start) < longestFence && strings.Trim(start, "`~"+listMarks) == ""
}

// unindented removes the spaces that do not yet make a line a code block.
func unindented(line string) string {
	for range shortestFence {
		line = strings.TrimPrefix(line, " ")
	}
	return line
}

func firstLine(text string) string {
	if end := strings.IndexByte(text, '\n'); end >= 0 {
		return text[:end+1]
	}
	return text
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func endsIn(text, marks string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return strings.ContainsRune(marks, last)
}

func endsInFullStop(text string) bool { return endsIn(text, ".!?。！？") }
