package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/sandbox"
)

const maxMessage = 64 << 20

func (s *server) transport(entry config.Server) (sdk.Transport, error) {
	var unset error
	expand := func(text string) string {
		return regexp.MustCompile(`\$\{\w+(:-[^}]*)?\}`).ReplaceAllStringFunc(text, func(found string) string {
			name, fallback, hasFallback := strings.Cut(found[2:len(found)-1], ":-")
			if i := slices.IndexFunc(s.Env, func(e string) bool { return strings.HasPrefix(e, name+"=") }); i >= 0 {
				return cmp.Or(s.Env[i][len(name)+1:], fallback)
			} else if !hasFallback {
				unset = fmt.Errorf("%s is not set, or holds a model key, which no server gets", name)
			}
			return fallback
		})
	}
	if entry.URL != "" {
		if strings.EqualFold(entry.Type, "sse") {
			return nil, errors.New(`the old sse transport is not supported; use the server's streamable HTTP address, with type "http"`)
		}
		address, err := url.Parse(expand(entry.URL))
		if err != nil {
			return nil, errors.New("its url is not valid")
		}
		extra := headers{address.Host, map[string]string{}}
		for name, value := range entry.Headers {
			extra.values[name] = expand(value)
		}
		return &sdk.StreamableClientTransport{Endpoint: address.String(), HTTPClient: &http.Client{Transport: extra}, DisableStandaloneSSE: true}, unset
	}
	var c sandbox.Command
	for _, word := range append([]string{entry.Command}, entry.Args...) {
		c.Argv = append(c.Argv, expand(word))
	}
	for name, value := range entry.Env {
		c.Env = append(c.Env, name+"="+expand(value))
	}
	if unset != nil {
		return nil, unset
	}
	return s.start(c)
}

// headers adds to the requests for one host, and so not to a redirect elsewhere.
type headers struct {
	host   string
	values map[string]string
}

func (h headers) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h.values {
		if request.URL.Host == h.host {
			request.Header.Set(name, value)
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (s *server) start(c sandbox.Command) (sdk.Transport, error) {
	var requests, answers, stderr *os.File
	var errs [3]error
	c.Stdin, requests, errs[0] = os.Pipe()
	answers, c.Stdout, errs[1] = os.Pipe()
	stderr, c.Stderr, errs[2] = os.Pipe()
	defer c.Stdin.Close()
	defer c.Stdout.Close()
	defer c.Stderr.Close()
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	process, err := s.Box.Start(sandbox.Policy{Unconfined: true}, c)
	if err != nil {
		return nil, err
	}
	s.stop, s.stderr.ended = process.Stop, make(chan struct{})
	go func() {
		_, _ = io.Copy(&s.stderr, stderr)
		close(s.stderr.ended)
	}()
	go func() {
		<-process.Done
		process.Stop() // a child that held the pipes would hide the death
	}()
	return &sdk.IOTransport{Reader: s.messagesOnly(answers), Writer: requests, MaxLineLength: maxMessage}, nil
}

// messagesOnly takes out the log lines that some servers print among their messages.
func (s *server) messagesOnly(output io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	go func() {
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, maxMessage); lines.Scan(); {
			into := io.Writer(&s.stderr)
			if line := bytes.TrimSpace(lines.Bytes()); bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
				into = w
			}
			_, _ = fmt.Fprintf(into, "%s\n", lines.Bytes())
		}
		w.CloseWithError(lines.Err())
	}()
	return r
}

// A tail keeps the end of what a server prints.
type tail struct {
	mu    sync.Mutex
	text  []byte
	ended chan struct{}
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = slices.Delete(t.text, 0, max(len(t.text)-800, 0))
	return len(p), nil
}

func (t *tail) wait(limit time.Duration) {
	if t.ended != nil {
		select {
		case <-t.ended:
		case <-time.After(limit):
		}
	}
}

// String returns the last lines as the end of a message, or nothing.
func (t *tail) String() string {
	t.wait(50 * time.Millisecond) // a dying server's last words may be on their way
	t.mu.Lock()
	defer t.mu.Unlock()
	lines := strings.Split(event.Safe(string(bytes.TrimSpace(t.text))), "\n")
	if lines[0] == "" {
		return ""
	}
	return "; its last output:\n  " + strings.Join(lines[max(len(lines)-8, 0):], "\n  ")
}
