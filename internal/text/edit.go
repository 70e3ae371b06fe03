package text

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	// MaxFile is the size of the largest file that can be edited or overwritten.
	MaxFile = 100 << 20
	// maxListed is how many matches are listed by line.
	maxListed = 20
)

// An Edit replaces Old with New, in its first place or in All.
type Edit struct {
	Old, New string
	All      bool
	Encoding string
}

// An Outcome is an edited file.
type Outcome struct {
	File []byte
	// Matches counts the places where Old stood, and Lines lists the first of them.
	Matches int
	Lines   []int
	// Loose says that Old matched only with trailing blanks and typography forgiven.
	Loose bool
}

// NotFound says that Old has no single place in the file, with what help there is.
type NotFound struct{ Help string }

func (n *NotFound) Error() string { return "text not found\n" + n.Help }

// Apply returns the file with the edit made. Every byte outside the changed lines stays as it is.
func (e Edit) Apply(file []byte) (Outcome, error) {
	c, err := CodecFor(file, e.Encoding)
	if err != nil {
		return Outcome{}, err
	}
	if c.BOM != "" && strings.HasPrefix(e.Old, "\ufeff") {
		e.Old, e.New = strings.TrimPrefix(e.Old, "\ufeff"), strings.TrimPrefix(e.New, "\ufeff")
	}
	unknown := c.unknown(file)
	switch {
	case e.Old == "":
		return Outcome{}, errors.New("old_text is empty; give the text to replace, or use write_file")
	case e.Old == e.New:
		return Outcome{}, errors.New("old_text and new_text are the same, so nothing changed; put the changed text in new_text")
	case c.IsBinary(file):
		return Outcome{}, errors.New("the file is binary, or UTF-16 with no BOM; for that, pass the encoding utf-16le or utf-16be")
	case unknown && !isASCII(e.Old+e.New):
		return Outcome{}, errWouldMix
	}

	text := c.Decode(file)
	spans := find(text, e.Old, false)
	loose := len(spans) == 0
	if loose && !unknown {
		spans = find(text, e.Old, true)
	}
	if len(spans) == 0 {
		return Outcome{}, &NotFound{closest(text, e.Old)}
	}
	outcome := Outcome{Matches: len(spans), Lines: lineNumbers(text, spans), Loose: loose}
	if loose && len(spans) > 1 {
		return Outcome{}, &NotFound{fmt.Sprintf("Nearly the same text is at lines %s. Copy one exactly, or add a line around it.", List(outcome.Lines))}
	}
	if !e.All {
		spans = spans[:1]
	}
	if len(text)+len(spans)*(len(e.New)-len(e.Old)) > MaxFile {
		return Outcome{}, errors.New("the result would be larger than 100 MB")
	}
	for _, s := range spans {
		// In GBK, Big5 and Shift JIS, a character's last byte can look like ASCII.
		if first := text[s.start]; unknown && s.start > 0 && text[s.start-1] > 0x80 && (first >= '@' || '0' <= first && first <= '9') {
			return Outcome{}, errors.New("the file is not valid UTF-8, and the match may start inside a character; " + EncodingHint)
		}
	}
	outcome.File, err = c.splice(file, text, e.changes(text, spans))
	return outcome, err
}

// List spells numbers with commas between them.
func List(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}

// A newLine is a line of New and the line of Old that it repeats or stands nearest to.
type newLine struct {
	text string
	near int
	same bool
}

func alignLines(old, replacement string) []newLine {
	old = withLF(old) + "\n"
	given := strings.Split(replacement, "\n")
	var lines []newLine
	at, offset := 0, 0
	keep := func(upTo int) {
		for range strings.Count(old[offset:upTo], "\n") {
			lines = append(lines, newLine{given[len(lines)], at, true})
			at++
		}
	}
	for _, hunk := range udiff.Lines(old, withLF(replacement)+"\n") {
		keep(hunk.Start)
		removed := strings.Count(old[hunk.Start:hunk.End], "\n")
		for i := range strings.Count(hunk.New, "\n") {
			lines = append(lines, newLine{given[len(lines)], max(at+min(i, removed-1), 0), false})
		}
		at, offset = at+removed, hunk.End
	}
	keep(len(old))
	return lines
}

// changes says what replaces each span. Lines that the edit only repeats keep
// the file's bytes, and a new line takes the ending of the one that it replaces or follows.
func (e Edit) changes(text string, spans []span) []udiff.Edit {
	lines := alignLines(e.Old, e.New)
	onlyEndings := withLF(e.Old) == withLF(e.New)
	changes := make([]udiff.Edit, len(spans))
	lineEnd, lastEnding := -1, ""
	for n, s := range spans {
		if s.end-1 > lineEnd {
			lineEnd, lastEnding = endingAt(text, s.end-1)
		}
		found := strings.SplitAfter(text[s.start:s.end], "\n")
		var b strings.Builder
		for i, line := range lines {
			body, ending := cutEnding(found[line.near])
			if !line.same {
				body = line.text
			}
			if i == len(lines)-1 {
				b.WriteString(body)
			} else if strings.HasSuffix(line.text, "\r") {
				b.WriteString(strings.TrimSuffix(body, "\r") + "\r\n")
			} else if onlyEndings {
				b.WriteString(body + "\n")
			} else {
				b.WriteString(body + cmp.Or(ending, lastEnding))
			}
		}
		changes[n] = udiff.Edit{Start: s.start, End: s.end, New: b.String()}
	}
	return changes
}

// endingAt finds the end of the line at offset, and its ending. A last line with none has that of the line before.
func endingAt(text string, offset int) (end int, ending string) {
	end, newline := len(text), strings.LastIndexByte(text[:offset], '\n')
	if next := strings.IndexByte(text[offset:], '\n'); next >= 0 {
		end, newline = offset+next, offset+next
	}
	_, ending = cutEnding(text[:newline+1])
	return end, cmp.Or(ending, "\n")
}

// splice makes changes to the text in the file's own bytes. It encodes only
// what is new, because decoding and encoding again is not always exact.
func (c Codec) splice(file []byte, text string, changes []udiff.Edit) ([]byte, error) {
	edited := append(make([]byte, 0, len(file)), c.BOM...)
	source, done := file[len(c.BOM):], 0
	for _, change := range changes {
		pieces := []udiff.Edit{{End: change.End - change.Start, New: change.New}}
		if c.encoding != nil {
			pieces = udiff.Strings(text[change.Start:change.End], change.New)
		}
		for _, piece := range pieces {
			encoded, err := c.encode(piece.New)
			if err != nil {
				return nil, err
			}
			kept := c.sourceLength(source, change.Start+piece.Start-done)
			edited = append(append(edited, source[:kept]...), encoded...)
			source, done = source[kept+c.sourceLength(source[kept:], piece.End-piece.Start):], change.Start+piece.End
		}
	}
	edited = append(edited, source...)
	if c.encoding != nil {
		if wanted, _ := udiff.Apply(text, changes); c.Decode(edited) != wanted {
			return nil, fmt.Errorf("this edit cannot be made exactly in the encoding %s", c.name)
		}
	}
	return edited, nil
}
