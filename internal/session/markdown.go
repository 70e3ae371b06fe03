package session

import (
	"fmt"
	"strings"

	"github.com/helve/helve"
)

// Markdown renders the conversation, less its thinking.
func (l *Log) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Session %s\n", l.ID)
	speaker := ""
	for _, m := range l.messages {
		for _, b := range m.Blocks {
			who := "Assistant"
			if m.Role == helve.User && b.ID == "" && b.Type != helve.NoteBlock {
				who = "User"
			}
			if text := render(b); text != "" {
				if who != speaker {
					speaker = who
					fmt.Fprintf(&out, "\n## %s\n", who)
				}
				fmt.Fprintf(&out, "\n%s\n", text)
			}
		}
	}
	return out.String()
}

func render(b helve.Block) string {
	text := strings.Trim(b.Text, "\n")
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return map[helve.BlockType]string{
		helve.TextBlock:   text,
		helve.NoteBlock:   "> " + strings.ReplaceAll(text, "\n", "\n> "),
		helve.CallBlock:   fmt.Sprintf("**%s**\n\n%sjson\n%s\n%[2]s", b.Name, fence, text),
		helve.ResultBlock: fmt.Sprintf("%s\n%s\n%[1]s", fence, text),
		helve.ImageBlock:  "*(an image)*",
	}[b.Type]
}
