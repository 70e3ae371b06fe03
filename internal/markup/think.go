// Package markup reads what models write into their text when a server does not take it out: thinking, and calls.
package markup

import (
	"strings"
	"unicode/utf8"

	"github.com/helve/helve"
)

// Inline is the Name of a thinking block that arrived in the text. It goes back to its server as text.
const Inline = "inline"

const thinkOpen, thinkClose = "<think>", "</think>"

// A ThinkSplitter tells thinking from text in a stream, wherever its pieces end.
// Thinking opens only at the start of a line and outside a code block, so that an answer can quote the tag.
type ThinkSplitter struct {
	Emit func(helve.Block)

	// held may be the start of a tag or of a fence.
	held string
	// thought says that thinking has just ended, so that blank space is not yet part of the answer.
	thinking, thought bool
	midLine           bool
	fence             fence
	// spoke says that the answer has begun. marked says that a call may have, whose arguments must stay whole.
	spoke, marked bool
}

// Write takes the next piece.
func (s *ThinkSplitter) Write(piece string) {
	rest := s.held + piece
	s.held = ""
	for rest != "" {
		if s.thinking {
			rest = s.think(rest)
		} else {
			rest = s.say(rest)
		}
	}
}

// Close gives up what was held back.
func (s *ThinkSplitter) Close() {
	s.emit(s.held)
	s.held = ""
}

func (s *ThinkSplitter) emit(text string) {
	switch {
	case text == "":
	case s.thinking:
		s.Emit(helve.Block{Type: helve.ThinkingBlock, Name: Inline, Text: text})
	default:
		s.Emit(helve.Block{Type: helve.TextBlock, Text: text})
	}
}

func (s *ThinkSplitter) think(text string) (rest string) {
	thought, rest, closed := strings.Cut(text, thinkClose)
	if at := strings.LastIndexByte(text, '<'); !closed && at >= 0 && strings.HasPrefix(thinkClose, text[at:]) {
		thought, s.held = text[:at], text[at:]
	}
	s.emit(thought)
	s.thinking, s.thought = !closed, closed
	return rest
}

// say takes text up to the end of its line.
func (s *ThinkSplitter) say(text string) (rest string) {
	if s.thought {
		text = strings.TrimLeft(text, " \t\r\n")
		s.thought = text == ""
	}
	line := firstLine(text)
	ended := strings.HasSuffix(line, "\n")
	if !s.midLine {
		start := unindented(line)
		if s.opens(start) {
			s.thinking = true
			return text[len(line)-len(start)+len(thinkOpen):]
		}
		if !ended && (strings.HasPrefix(thinkOpen, start) || mayBeFence(start)) {
			s.held = line
			return ""
		}
		s.fence.see(line)
	}
	s.emit(line)
	s.midLine = !ended
	s.spoke = s.spoke || !blank(line)
	s.marked = s.marked || strings.ContainsAny(line, "<{")
	return text[len(line):]
}

// opens reports whether a line starts thinking.
// Once the answer has begun, a tag with a space after it starts a sentence.
func (s *ThinkSplitter) opens(line string) bool {
	after, tagged := strings.CutPrefix(line, thinkOpen)
	mentioned := s.spoke && (after == "" || after[0] == ' ')
	return tagged && !mentioned && !s.marked && !s.fence.open()
}

// SplitThinking cuts a whole text into blocks of thinking and of text.
func SplitThinking(text string) []helve.Block {
	if !strings.Contains(text, "think>") {
		return []helve.Block{{Type: helve.TextBlock, Text: text}}
	}
	if openedByTemplate(text) {
		text = thinkOpen + text
	}
	var blocks []helve.Block
	var pieces []string
	join := func() {
		if len(blocks) > 0 {
			blocks[len(blocks)-1].Text, pieces = strings.Join(pieces, ""), nil
		}
	}
	s := ThinkSplitter{Emit: func(b helve.Block) {
		if len(blocks) == 0 || blocks[len(blocks)-1].Type != b.Type {
			join()
			blocks = append(blocks, b)
		}
		pieces = append(pieces, b.Text)
	}}
	s.Write(text)
	s.Close()
	join()

	// A tag that follows part of an answer and never closes was only mentioned.
	last := len(blocks) - 1
	if s.thinking && last > 0 && blocks[last].Type == helve.ThinkingBlock && !blank(blocks[last-1].Text) {
		blocks[last-1].Text += thinkOpen + blocks[last].Text
		blocks = blocks[:last]
	}
	return blocks
}

// openedByTemplate reports whether the text closes thinking that the server's prompt had opened.
func openedByTemplate(text string) bool {
	before, after, closed := strings.Cut(text, thinkClose)
	if !closed || strings.Contains(before, thinkOpen) || endsIn(before, " \"'`(“") {
		return false
	}
	var f fence
	for line := range strings.Lines(before) {
		f.see(line)
	}
	// A call that is still open at the tag holds it as an argument.
	inBareCall := strings.Contains(before, `{"name"`) && !strings.Contains(before, "}")
	if f.open() || inBareCall || FindCalls(before, nil).Unfinished {
		return false
	}
	endsLine := blank(firstLine(after)) && (after != "" || endsIn(before, "\n"))
	answerFollows := after != "" && !strings.ContainsAny(after[:1], " ,.;:)`\"'")
	// In Chinese a quoted tag has no space around it either.
	inChinese := before != "" && before[len(before)-1] >= utf8.RuneSelf && !endsInFullStop(before)
	return endsLine || answerFollows && !inChinese
}

// AsText returns inline thinking as it was written.
func AsText(thinking helve.Block) helve.Block {
	return helve.Block{Type: helve.TextBlock, Text: thinkOpen + thinking.Text + thinkClose}
}
