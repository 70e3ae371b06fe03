package tui

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/event"
)

// maxPreview is how many bytes of an unfinished line are rendered for each frame.
const maxPreview = 2000

// markdown renders a reply as it streams. It goes a line at a time, so that
// a line can be printed for good as soon as it is whole. Only a table waits for its end.
type markdown struct {
	partial []byte
	// fence is the marker that opened the current code block, after its indentation.
	fence, indent, language string
	table                   []string
}

// write returns the rendered lines that a piece completes.
func (m *markdown) write(piece string, width int) (done []string) {
	for part := range strings.Lines(piece) {
		if m.partial = append(m.partial, part...); strings.HasSuffix(part, "\n") {
			done = append(done, m.line(strings.TrimSuffix(event.Safe(string(m.partial)), "\n"), width)...)
			m.partial = m.partial[:0]
		}
	}
	return done
}

// flush returns the rest, and starts over.
func (m *markdown) flush(width int) (done []string) {
	if len(m.partial) > 0 {
		done = m.write("\n", width)
	}
	done = append(done, m.endTable(width)...)
	*m = markdown{}
	return done
}

// preview returns the rows that have not been printed yet.
func (m markdown) preview(width int) (rows []string) {
	m.partial = []byte(strings.ToValidUTF8(string(m.partial[max(len(m.partial)-maxPreview, 0):]), ""))
	m.table = slices.Clone(last(m.table, 10))
	for _, line := range m.flush(width) {
		rows = append(rows, lines(ansi.Hardwrap(strings.ReplaceAll(line, "\t", "    "), width-1, true))...)
	}
	return rows
}

var blockStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^([ \t]*)(?:(```+|~~~+)[ \t]*([^` \t]*)[^`]*$|(#{1,6}) +|((?:[-*_] *){3,})$|(> ?)|([-*+]) +|(\\d{1,9}[.)]) +)?")
})

func (m *markdown) line(line string, width int) []string {
	trimmed := strings.TrimSpace(line)
	if m.fence != "" {
		if strings.HasPrefix(trimmed, m.fence) && strings.Trim(trimmed, m.fence[:1]) == "" {
			m.fence = ""
			return []string{dim.of(trimmed)}
		}
		// No gutter and no wrapping, so that code copies whole.
		return []string{highlight(strings.TrimPrefix(line, m.indent), m.language)}
	}
	if strings.HasPrefix(trimmed, "|") {
		m.table = append(m.table, trimmed)
		return nil
	}

	start := blockStart().FindStringSubmatch(line)
	indent, rest := strings.ReplaceAll(start[1], "\t", "    "), line[len(start[0]):]
	lead, body := indent, inline(rest)
	switch {
	case start[2] != "":
		m.indent, m.fence, m.language = start[1], start[2], strings.ToLower(start[3])
		lead, body = "", dim.of(trimmed)
	case start[4] != "":
		body = bold.of(cyan.of(body))
	case start[5] != "":
		body = dim.of("────────")
	case start[6] != "":
		lead += dim.of("│ ")
	case start[7] != "":
		lead += "• "
	case start[8] != "":
		lead += start[8] + " "
	}
	return append(m.endTable(width), hang(lead, body, width))
}

// endTable aligns the gathered rows. If they are too wide for that, each is wrapped by itself.
func (m *markdown) endTable(width int) (rows []string) {
	var cells [][]string
	var widths []int
	for _, row := range m.table {
		if strings.Trim(row, "|-: ") == "" {
			continue
		}
		parts := strings.Split(strings.ReplaceAll(strings.Trim(row, "|"), `\|`, "\x00"), "|")
		for i, part := range parts {
			if parts[i] = inline(strings.ReplaceAll(strings.TrimSpace(part), "\x00", "|")); cells == nil {
				parts[i] = bold.of(parts[i])
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(parts[i]))
		}
		cells = append(cells, parts)
	}
	total := 0
	for _, w := range widths {
		total += w + 3
	}
	for _, parts := range cells {
		for i := 0; i < len(parts)-1 && total <= width; i++ {
			parts[i] += strings.Repeat(" ", widths[i]-ansi.StringWidth(parts[i]))
		}
		rows = append(rows, hang("", strings.Join(parts, dim.of(" │ ")), width))
	}
	m.table = nil
	return rows
}
