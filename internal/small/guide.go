package small

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/text"
)

// A small model heeds most what it read last, so one of these follows every message.
const (
	afterTask = "First say in one sentence what is needed. Then make one call: "
	withFiles = "edit_file to change whole lines, write_file to add code or text, bash to run, copy, move or delete."
	// A model that has seen no file would guess at an edit.
	withoutFiles = "write_file to create a file, read_file to see one, or bash for anything else. " +
		"For a program, write its source code, not its output."
	afterQuestion = "If the files shown answer this, just answer. " +
		"If not, say in one sentence what is needed, and make one call."
	afterSuccess = "The task was: %s\nIf all of it is done, give the final answer in one sentence, with no call. " +
		"If a part is left, say which, and make the next call."
	afterMany    = " Do not test or read again what you have already checked."
	afterLooking = "Now answer in one sentence, from all that you have seen: "
	afterUnknown = "That tool does not exist. Call bash instead, with the shell command that does what the task asks."
	afterFailure = "Say in one sentence what is needed now. Then make one call."
	// maxRecalled is how many characters of the task are repeated after each result.
	maxRecalled = 300
	// From this many successful calls on, a small model is more likely to be checking for ever than to be working.
	manyCalls = 3
)

// A guide follows the user's side of a conversation.
type guide struct {
	task      string
	question  bool
	successes int
}

// guided adds to a message what to do next.
func (g *guide) guided(m helve.Message) helve.Message {
	if m.Text() != "" {
		*g = guide{task: m.Text(), question: isQuestion(m.Text())}
	}
	if len(m.Blocks) == 0 {
		return m
	}
	m.Blocks = slices.Clone(m.Blocks)
	first := &m.Blocks[0]
	switch {
	case first.Type == helve.ResultBlock && strings.HasPrefix(first.Text, "Unknown tool"):
		first.Text += "\n\n" + afterUnknown
	case first.Type == helve.ResultBlock && first.IsError:
		first.Text += "\n\n" + afterFailure
	case first.Type == helve.ResultBlock && g.question:
		first.Text = "The call's result:\n" + first.Text + "\n\n" + afterLooking + g.task
	case first.Type == helve.ResultBlock:
		recalled := fmt.Sprintf(afterSuccess, text.Head(g.task, maxRecalled))
		first.Text = "The call's result:\n" + first.Text + "\n\n" + recalled
		g.successes++
		if g.successes >= manyCalls {
			first.Text += afterMany
		}
	case m.Text() != "" && g.question:
		m.Blocks = append(m.Blocks, note("\n"+afterQuestion))
	case m.Text() != "" && strings.Contains(first.Text, contentHeading):
		m.Blocks = append(m.Blocks, note("\n"+afterTask+withFiles))
	case m.Text() != "":
		m.Blocks = append(m.Blocks, note("\n"+afterTask+withoutFiles))
	}
	return m
}

func note(text string) helve.Block { return helve.Block{Type: helve.NoteBlock, Text: text} }
