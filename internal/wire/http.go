package wire

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	defaultIdle = 2 * time.Minute
	// A local model may take this long to load and to read a long prompt.
	firstByteWait = 15 * time.Minute
)

// A Client sends requests for both providers' libraries. It gives up on a
// stream that goes silent, and turns every failure status into an [*Error].
type Client struct {
	// Idle is the longest silence in a stream that has begun.
	Idle time.Duration
}

// Redirects are not followed, because they would carry an x-api-key header to another host.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Do sends the request.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	body := &watchedBody{wait: firstByteWait, idle: cmp.Or(c.Idle, defaultIdle), cancel: cancel}
	body.timer = time.AfterFunc(body.wait, cancel)
	response, err := httpClient.Do(request.WithContext(ctx))
	if err != nil {
		defer cancel()
		return nil, body.explain(err)
	}
	body.source, response.Body = response.Body, body
	if response.StatusCode < 300 {
		return response, nil
	}
	defer body.Close()
	text, _ := io.ReadAll(io.LimitReader(body, 1<<16))
	failure := NewError(response.StatusCode, withoutCredential(string(text), request.Header))
	failure.URL, failure.RetryAfter = request.URL.Redacted(), retryAfter(response.Header.Get("Retry-After"))
	if to := response.Header.Get("Location"); to != "" {
		failure.Message = "it redirects to " + to + "; set the base URL to match"
	}
	return nil, failure
}

// withoutCredential is for servers that quote the key that they refuse.
func withoutCredential(text string, sent http.Header) string {
	if key := cmp.Or(sent.Get("X-Api-Key"), strings.TrimPrefix(sent.Get("Authorization"), "Bearer ")); len(key) >= 8 {
		return strings.ReplaceAll(text, key, "[key]")
	}
	return text
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// watchedBody cancels its request when a read waits too long.
type watchedBody struct {
	source     io.ReadCloser
	timer      *time.Timer
	wait, idle time.Duration
	cancel     func()
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.wait)
	n, err := b.source.Read(p)
	if err = b.explain(err); n > 0 {
		b.wait = b.idle
	}
	return n, err
}

// explain stops the timer, and names it as the cause of err if it had fired.
func (b *watchedBody) explain(err error) error {
	if fired := !b.timer.Stop(); fired && err != nil {
		return fmt.Errorf("the server was silent for %s", b.wait)
	}
	return err
}

// Close reads the end of the stream, if it comes at once, so that the connection serves the next request.
func (b *watchedBody) Close() error {
	defer b.cancel()
	b.timer.Reset(20 * time.Millisecond)
	defer b.timer.Stop()
	_, _ = io.CopyN(io.Discard, b.source, 1<<12)
	return b.source.Close()
}

// RequireStream closes and refuses a response that is a web page or a JSON error sent with status 200.
func RequireStream(response *http.Response) error {
	kind := response.Header.Get("Content-Type")
	if !strings.Contains(kind, "html") && !strings.Contains(kind, "application/json") {
		return nil
	}
	body := bufio.NewReader(response.Body)
	if start, _ := body.Peek(1); len(start) == 0 || start[0] != '<' && start[0] != '{' {
		response.Body = struct {
			io.Reader
			io.Closer
		}{body, response.Body}
		return nil // a stream under the wrong label
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(body, 1<<12))
	failure := NewError(response.StatusCode, string(text))
	failure.Message = fmt.Sprintf("%s sent no event stream; check the base URL. It said: %.200s", response.Request.URL.Redacted(), failure.Message)
	return failure
}
