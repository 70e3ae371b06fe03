package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	// MaxResult is how many characters a tool's result may have.
	MaxResult = 50_000
	// MaxBody leaves room in a result for its notes.
	MaxBody = MaxResult - 500
	// maxLine is how many characters of one line are shown.
	maxLine = 10_000
)

// Page returns limit lines of r from line offset on, or as many as fit if limit
// is 0, with a trailer that says how to go on. It holds one line at a time.
func Page(ctx context.Context, r io.Reader, offset, limit int) (string, error) {
	lines := bufio.NewReaderSize(r, utf8.UTFMax*maxLine+2)
	var page strings.Builder
	room, total, next := MaxBody, 0, 0
	for midLine := false; ctx.Err() == nil; {
		piece, err := lines.ReadSlice('\n')
		full := errors.Is(err, bufio.ErrBufferFull)
		if len(piece) > 0 && !midLine {
			if total++; total >= offset && next == 0 {
				line := shownLine(piece)
				if room -= utf8.RuneCountInString(line); room < 0 || limit > 0 && total-offset >= limit {
					next = total
				} else {
					page.WriteString(line)
				}
			}
		}
		if midLine = full; errors.Is(err, io.EOF) {
			break
		} else if err != nil && !full {
			return "", err
		}
	}

	shown := page.String()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case total == 0:
		return "(the file is empty)", nil
	case offset > total:
		return "", fmt.Errorf("offset %d is past the end: the file has %d lines", offset, total)
	case next > 0:
		shown += fmt.Sprintf("... (%d more lines) Continue with offset %d.", total-next+1, next)
	}
	if !utf8.ValidString(shown) {
		shown = string([]rune(shown)) + "\n[This file is not valid UTF-8. To read or edit it exactly, " + EncodingHint + ".]"
	}
	return shown, nil
}

func shownLine(piece []byte) string {
	body, ended := bytes.CutSuffix(piece, []byte("\n"))
	if !ended {
		ended = len(body) > maxLine && utf8.RuneCount(body) > maxLine
	} else {
		body = bytes.TrimSuffix(body, []byte("\r"))
	}
	line := Head(string(body), maxLine)
	if len(line) < len(body) {
		line += fmt.Sprintf("... [line cut at %d characters]", maxLine)
	}
	if ended {
		line += "\n"
	}
	return line
}

// Head returns the first n characters of s.
func Head(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i]
		}
	}
	return s
}

// Tail returns the last n characters of s.
func Tail(s string, n int) string {
	return s[len(Head(s, max(utf8.RuneCountInString(s)-n, 0))):]
}

// Clip shortens s to about n characters by leaving out its middle.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	count := utf8.RuneCountInString(s)
	if count <= n {
		return s
	}
	half := max(n/2-25, 0)
	return fmt.Sprintf("%s\n... (%d characters left out) ...\n%s", Head(s, half), count-2*half, Tail(s, half))
}
