package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/wire"
)

// Check asks the model for a few tokens, to learn whether the address, the key and the model's name are right.
func Check(ctx context.Context, s *config.Settings) error {
	if err := s.Ready(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := newModel(s).Generate(ctx, helve.Request{Messages: []helve.Message{helve.UserMessage("Say OK.")}, MaxTokens: 16})
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s did not answer in a minute", config.Redacted(s.BaseURL))
	}
	return advise(s, err)
}

// A ModelInfo is what an endpoint says of one of its models.
type ModelInfo struct {
	ID string
	// Window is 0, and Retires empty, if it does not say.
	Window  int
	Retires string
}

// Row returns the cells that describe the model.
func (m ModelInfo) Row() []string {
	row := []string{m.ID}
	if m.Window > 0 {
		row = append(row, limits.Count(m.Window)+" tokens")
	}
	if m.Retires != "" {
		row = append(row, "retires "+m.Retires)
	}
	return row
}

// Models lists what the endpoint offers. Both APIs answer in nearly the same shape.
func Models(ctx context.Context, s *config.Settings) ([]ModelInfo, error) {
	base := strings.TrimRight(s.BaseURL, "/")
	address := base + "/models"
	if s.API == "messages" {
		address = strings.TrimSuffix(base, "/v1") + "/v1/models?limit=1000"
	}
	body, err := get(ctx, s, address)
	if e, ok := errors.AsType[*wire.Error](err); ok && e.Status == http.StatusNotFound {
		return nil, fmt.Errorf("%s offers no list of models; see the provider's documentation", e.URL)
	} else if err != nil {
		return nil, advise(s, err)
	}
	var models []ModelInfo
	for _, m := range gjson.GetBytes(body, "data").Array() {
		info := ModelInfo{ID: m.Get("id").Str, Retires: fmt.Sprintf("%.10s", m.Get("retires_at").Str)}
		for _, field := range []string{"max_input_tokens", "context_length", "max_model_len", "context_window", "meta.n_ctx"} {
			info.Window = cmp.Or(info.Window, int(m.Get(field).Int()))
		}
		models = append(models, info)
	}
	if len(models) == 0 {
		return nil, fmt.Errorf("%s lists no models", config.Redacted(address))
	}
	return models, nil
}

func get(ctx context.Context, s *config.Settings, address string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if apiKey, bearer := credentials(s); apiKey != "" {
		request.Header.Set("X-Api-Key", apiKey)
	} else if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	if s.API == "messages" {
		request.Header.Set("Anthropic-Version", "2023-06-01")
	}
	response, err := wire.Client{}.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, 16<<20))
}
