package plain

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
)

const (
	maxInput = 10 << 20
	// patience is how long a silent pipe may hold up a prompt.
	patience = 3 * time.Second
	// deliberation is how long a question is shown before an answer counts.
	deliberation = 300 * time.Millisecond
)

var errTooLong = errors.New("the input is over 10 MB; save it in a file and name that in the prompt")

// Piped reads all of r. Unless it must wait, it gives up if nothing has come after three seconds.
func Piped(ctx context.Context, r io.Reader, mustWait bool, notify func(string)) (string, error) {
	var data []byte
	begun, done := make(chan struct{}), make(chan error, 1)
	go func() {
		buffered := bufio.NewReader(io.LimitReader(r, maxInput+1))
		_, _ = buffered.Peek(1)
		close(begun)
		var err error
		data, err = io.ReadAll(buffered)
		done <- err
	}()
	var silence <-chan time.Time
	if !mustWait {
		silence = time.After(patience)
	}
	for {
		select {
		case <-begun:
			begun, silence = nil, nil
		case <-silence:
			notify("no input came on stdin in 3 s, so going on without it; pass - to wait for it")
			return "", nil
		case <-ctx.Done():
			return "", ctx.Err()
		case err := <-done:
			if len(data) > maxInput {
				return "", errTooLong
			}
			text, _ := io.ReadAll(files.Decoded(bytes.NewReader(data)))
			if bytes.IndexByte(text, 0) >= 0 {
				return "", errors.New("the input is binary; save it in a file and name that in the prompt")
			}
			if bytes.ContainsRune(text, utf8.RuneError) {
				notify("some of the input is not UTF-8, and the model cannot read that; convert it, as with iconv -f GBK")
			}
			return string(text), err
		}
	}
}

// A Console reads lines from a person or a pipe, in a way that can be interrupted.
type Console struct {
	In  io.Reader
	Out io.Writer

	start sync.Once
	lines chan string
	err   error
}

// ReadLine returns the next line, or io.EOF.
func (c *Console) ReadLine(ctx context.Context) (string, error) {
	c.start.Do(func() {
		c.lines = make(chan string)
		go c.read()
	})
	select {
	case line, ok := <-c.lines:
		if !ok {
			return "", c.err
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *Console) read() {
	defer close(c.lines)
	scanner := bufio.NewScanner(c.In)
	scanner.Buffer(nil, maxInput)
	for scanner.Scan() {
		c.lines <- strings.TrimSpace(strings.TrimPrefix(scanner.Text(), "\ufeff"))
	}
	if c.err = cmp.Or(scanner.Err(), io.EOF); errors.Is(c.err, bufio.ErrTooLong) {
		c.err = errTooLong
	}
}

// Ask is an [event.Asker]. Lines typed before the question was shown do not answer it.
func (c *Console) Ask(ctx context.Context, q event.Question) event.Answer {
	fmt.Fprintf(c.Out, "%s needs approval because %s:\n%s\n", event.OneLine(q.Tool), q.Why, event.Safe(q.Detail+q.Diff))
	early, cancel := context.WithTimeout(ctx, deliberation)
	defer cancel()
	for err := error(nil); err == nil; {
		_, err = c.ReadLine(early)
	}
	choices := "y = yes, n [reason] = no"
	if q.Always != "" {
		choices = "y = yes, a = always allow " + event.Safe(q.Always) + ", n [reason] = no"
	}
	for {
		fmt.Fprintf(c.Out, "%s: ", choices)
		line, err := c.ReadLine(ctx)
		word, reason, _ := strings.Cut(line, " ")
		switch word = strings.ToLower(word); {
		case err != nil || word == "n" || word == "no":
			return event.Answer{Reason: reason}
		case reason == "" && (word == "y" || word == "yes"):
			return event.Answer{Allow: true}
		case reason == "" && (word == "a" || word == "always") && q.Always != "":
			return event.Answer{Allow: true, Always: true}
		}
	}
}

// Confirm asks a question whose answer is no unless it is yes. It leaves no reader behind, so another interface can take the terminal.
func (c *Console) Confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(c.Out, "%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
