package wire

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/helve/helve/internal/catalog"
)

const (
	hostedIdle = 5 * time.Minute
	// A local server may say nothing for as long as its model takes to write a whole call.
	localIdle = 30 * time.Minute
	// A model may take this long to load and to read a long prompt.
	firstByteWait = 15 * time.Minute
	// maxErrorBody is how much of a failure is read.
	maxErrorBody = 1 << 16
)

// DefaultIdle is the longest silence in a stream, unless the user sets another.
func DefaultIdle(local bool) time.Duration {
	if local {
		return localIdle
	}
	return hostedIdle
}

// A Client gives up on a stream that goes silent, and turns every failure status into an [*Error].
type Client struct {
	// Idle is the longest silence in a stream that has begun.
	Idle time.Duration
}

// Redirects are not followed, because they would carry an x-api-key header to another host.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Do sends the request.
func (c Client) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	request.Header.Set("User-Agent", "helve")
	idle := cmp.Or(c.Idle, DefaultIdle(catalog.IsLoopback(request.URL.String())))
	body := &watchedBody{wait: max(firstByteWait, idle), idle: idle, cancel: cancel}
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
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
	failure := failureIn(response, response.StatusCode, string(text))
	if to := response.Header.Get("Location"); to != "" {
		failure.Message = "it redirects to " + to + "; set the base URL to match"
	}
	return nil, failure
}

// failureIn reads the failure that a response holds.
func failureIn(response *http.Response, status int, text string) *Error {
	text = withoutCredential(text[:min(len(text), maxErrorBody)], response.Request.Header)
	failure := NewError(status, text)
	failure.URL = response.Request.URL.Redacted()
	failure.RetryAfter = retryAfter(response.Header.Get("Retry-After"))
	return failure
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
		return fmt.Errorf("the server was silent for %s (stream_idle_timeout sets that limit)", b.wait)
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
