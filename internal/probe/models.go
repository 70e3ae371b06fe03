package probe

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const listWait = 20 * time.Second

// A Listed model is what a server says of one that it offers.
type Listed struct {
	ID string
	// Window and Output are 0, and Retires is empty, if the server does not say.
	Window, Output int
	Retires        string
}

// Models lists what the server offers. If that gives nothing, it asks at chatPath on the same host, if there is one.
func (s Server) Models(ctx context.Context, chatPath string) ([]Listed, error) {
	address := strings.TrimRight(s.BaseURL, "/") + "/models"
	if s.API == "messages" {
		address = s.root() + "/v1/models?limit=1000"
	}
	answer, err := s.ask(ctx, listWait, address, nil)
	if models := listed(answer); models != nil {
		return models, nil
	}
	base, _ := url.Parse(s.BaseURL)
	if chatPath != "" && base != nil {
		base.Path = chatPath
		chat := Server{BaseURL: base.String(), Bearer: cmp.Or(s.APIKey, s.Bearer)}
		if models, _ := chat.Models(ctx, ""); models != nil {
			return models, nil
		}
	}
	return nil, err
}

// listed reads either API's list, which have nearly the same shape.
func listed(answer gjson.Result) (models []Listed) {
	for _, m := range answer.Get("data").Array() {
		models = append(models, Listed{
			ID:      strings.TrimPrefix(m.Get("id").Str, "models/"),
			Window:  firstNumber(m, "max_input_tokens", "context_length", "max_model_len", "context_window", "meta.n_ctx"),
			Output:  firstNumber(m, "max_tokens", "max_completion_tokens", "top_provider.max_completion_tokens"),
			Retires: fmt.Sprintf("%.10s", m.Get("retires_at").Str),
		})
	}
	return models
}

func firstNumber(value gjson.Result, paths ...string) (n int) {
	for _, path := range paths {
		n = cmp.Or(n, int(value.Get(path).Int()))
	}
	return n
}
