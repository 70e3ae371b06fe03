package tasks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// An endpoint is the model as an agent is told of it.
type endpoint struct{ url, api, model string }

// An agent writes its configuration into home, and returns its command line up to the prompt.
type agent func(program, home string, e endpoint) (argv []string, err error)

var agents = map[string]agent{"helve": helve, "pi": pi}

// piAPIs are pi's names for the APIs.
var piAPIs = map[string]string{
	"messages":  "anthropic-messages",
	"chat":      "openai-completions",
	"responses": "openai-responses",
}

func helve(program, home string, e endpoint) ([]string, error) {
	config := fmt.Sprintf("[providers.bench]\nbase_url = %q\napi = %q\nmodel = %q\n", e.url, e.api, e.model)
	err := write(filepath.Join(home, ".config/helve/config.toml"), []byte(config))
	return []string{program, "--provider", "bench", "-p"}, err
}

func pi(program, home string, e endpoint) ([]string, error) {
	type object = map[string]any
	provider := object{"baseUrl": e.url, "api": piAPIs[e.api], "apiKey": "dummy", "models": []object{{"id": e.model}}}
	config, err := json.Marshal(object{"providers": object{"bench": provider}})
	err = cmp.Or(err, write(filepath.Join(home, ".pi/agent/models.json"), config))
	return []string{program, "--provider", "bench", "--model", e.model, "-p"}, err
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
