// Package probe asks a server what it offers: its models and, if it is llama.cpp or Ollama, what the model can do.
package probe

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/helve/helve/internal/wire"
)

const maxAnswer = 16 << 20

// A Server is where questions go, with the key as each API wants it.
type Server struct {
	BaseURL, API   string
	APIKey, Bearer string
}

// root is the address without the part that names the API's version.
func (s Server) root() string { return strings.TrimSuffix(strings.TrimRight(s.BaseURL, "/"), "/v1") }

// ask sends a GET, or a POST if there is a body.
func (s Server) ask(ctx context.Context, wait time.Duration, address string, body wire.Object) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	method, content := http.MethodGet, io.Reader(nil)
	if body != nil {
		method, content = http.MethodPost, bytes.NewReader(wire.Marshal(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, address, content)
	if err != nil {
		return gjson.Result{}, err
	}
	if s.APIKey != "" {
		request.Header.Set("X-Api-Key", s.APIKey)
	} else if s.Bearer != "" {
		request.Header.Set("Authorization", "Bearer "+s.Bearer)
	}
	if s.API == "messages" {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	response, err := wire.Client{}.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return gjson.ParseBytes(answer), err
}
