package tui

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/event"
)

// A style is a pair of SGR codes. The colours are the terminal's own sixteen, which every theme makes readable.
type style struct{ on, off string }

var (
	bold, dim, italic  = style{"1", "22"}, style{"2", "22"}, style{"3", "23"}
	red, green, yellow = style{"31", "39"}, style{"32", "39"}, style{"33", "39"}
	magenta, cyan      = style{"35", "39"}, style{"36", "39"}
)

func (s style) of(text string) string {
	if text == "" || s.on == "" || s.off == "39" && os.Getenv("NO_COLOR") != "" {
		return text
	}
	on, off := "\x1b["+s.on+"m", "\x1b["+s.off+"m"
	return on + strings.ReplaceAll(text, "\n", off+"\n"+on) + off
}

// cut fits one line into width.
func cut(line string, width int) string {
	return ansi.Truncate(strings.ReplaceAll(line, "\t", "    "), max(width, 1), "…")
}

// hang wraps text to width, with lead before its first row and as much space before the others.
func hang(lead, text string, width int) string {
	indent := ansi.StringWidth(lead)
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "\t", "    "), max(width-indent-1, 8), "")
	return lead + strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", indent))
}

func lines(text string) []string { return strings.Split(strings.TrimRight(text, "\n"), "\n") }

func last(all []string, n int) []string { return all[max(len(all)-n, 0):] }

// colourDiff paints the lines of a diff. It leaves out the two that name the file unless asked for them.
func colourDiff(diff string, names bool) []string {
	all := lines(event.Safe(diff))
	if !names {
		all = all[min(2, len(all)):]
	}
	for i, line := range all {
		if s, ok := map[string]style{"+": green, "-": red, "@": dim, `\`: dim, "d": bold}[line[:min(len(line), 1)]]; ok {
			all[i] = s.of(line)
		}
	}
	return all
}

func elapsed(since time.Time) string {
	if d := time.Since(since); d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return time.Since(since).Round(time.Second).String()
}
