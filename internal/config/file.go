package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/helve/helve/internal/catalog"
)

// Values are the settings of one source. A zero field is not set.
type Values struct {
	Provider  string `toml:"provider"`
	Model     string `toml:"model"`
	BaseURL   string `toml:"base_url"`
	API       string `toml:"api"`
	APIKey    string `toml:"api_key"`
	AuthToken string `toml:"auth_token"`
	Effort    string `toml:"effort"`

	Temperature *float64 `toml:"temperature"`
	// SmallModel is nil to go by what a local server says.
	SmallModel *bool `toml:"small_model"`

	MaxTokens     int `toml:"max_tokens"`
	MaxTurns      int `toml:"max_turns"`
	ContextWindow int `toml:"context_window"`
	TokenBudget   int `toml:"token_budget"`

	StreamIdleTimeout Duration `toml:"stream_idle_timeout"`
	OutageTimeout     Duration `toml:"outage_timeout"`
	MCPStartTimeout   Duration `toml:"mcp_start_timeout"`
	MCPCallTimeout    Duration `toml:"mcp_call_timeout"`

	PermissionMode string   `toml:"permission_mode"`
	Sandbox        string   `toml:"sandbox"`
	Network        *bool    `toml:"network"`
	AddDirs        []string `toml:"add_dirs"`
	Allow          []string `toml:"allow"`
	Deny           []string `toml:"deny"`
	Secrets        []string `toml:"secrets"`
	PassEnv        []string `toml:"pass_env"`

	Providers map[string]catalog.Provider `toml:"providers"`
	Prices    map[string]catalog.Price    `toml:"prices"`
	Tools     map[string]Tool             `toml:"tools"`
}

// A Tool is a command that the model can call.
type Tool struct {
	Description string           `toml:"description"`
	Command     []string         `toml:"command"`
	ReadOnly    bool             `toml:"read_only"`
	Timeout     Duration         `toml:"timeout"`
	Params      map[string]Param `toml:"params"`
	// File is where the tool is defined.
	File string `toml:"-"`
}

// A Param is one argument of a [Tool].
type Param struct {
	Type        string `toml:"type"`
	Description string `toml:"description"`
	Enum        []any  `toml:"enum"`
	Default     any    `toml:"default"`
	Optional    bool   `toml:"optional"`
}

// A Duration is written as "90s" or "2m", or as a number of seconds.
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	spelt := strings.ToLower(strings.ReplaceAll(string(text), " ", ""))
	if strings.Trim(spelt, "0123456789.") == "" {
		spelt += "s"
	}
	if d.Duration, err = time.ParseDuration(spelt); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a duration such as "30s" or "2m"`, text)
	}
	return nil
}

// Modes lists the permission modes from the strictest to the loosest.
var Modes = []string{"read-only", "ask", "auto", "full"}

var apis = []string{"messages", "chat", "responses"}

// tidy folds the case of words that come from a list, and returns the first key whose value is wrong.
func (v *Values) tidy() (key string, err error) {
	v.Provider, v.Model, v.BaseURL = strings.ToLower(strings.TrimSpace(v.Provider)), strings.TrimSpace(v.Model), strings.TrimSpace(v.BaseURL)
	for key, err := range map[string]error{
		"api":             oneOf(&v.API, apis...),
		"effort":          oneOf(&v.Effort, "low", "medium", "high", "xhigh", "max"),
		"permission_mode": oneOf(&v.PermissionMode, Modes...),
		"sandbox":         oneOf(&v.Sandbox, "auto", "landlock", "off"),
		"base_url":        CheckURL(v.BaseURL),
		"api_key":         checkKey(&v.APIKey),
		"auth_token":      checkKey(&v.AuthToken),
		"temperature":     checkTemperature(v.Temperature),
		"max_tokens":      notNegative(v.MaxTokens),
		"max_turns":       notNegative(v.MaxTurns),
		"context_window":  notNegative(v.ContextWindow),
		"token_budget":    notNegative(v.TokenBudget),
	} {
		if err != nil {
			return key, err
		}
	}
	for _, glob := range v.Secrets {
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return "secrets", fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	for name, p := range v.Providers {
		if err := errors.Join(CheckURL(p.BaseURL), oneOf(&p.API, apis...), oneOf(&p.Auth, "x-api-key", "bearer")); err != nil {
			return "providers." + name, err
		}
		delete(v.Providers, name)
		v.Providers[strings.ToLower(name)] = p
	}
	return "", nil
}

func oneOf(value *string, choices ...string) error {
	if *value = strings.ToLower(strings.TrimSpace(*value)); *value != "" && !slices.Contains(choices, *value) {
		return fmt.Errorf("%q is not one of %s", *value, strings.Join(choices, ", "))
	}
	return nil
}

func notNegative(n int) error {
	if n < 0 {
		return fmt.Errorf("%d is negative", n)
	}
	return nil
}

func checkTemperature(t *float64) error {
	if t != nil && !(*t >= 0 && *t <= 2) { // This form refuses NaN too.
		return fmt.Errorf("%g is not from 0 to 2", *t)
	}
	return nil
}

// CheckURL accepts a base URL, or none.
func CheckURL(text string) error {
	if u, err := url.Parse(text); text != "" && (err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.RawQuery != "") {
		return errors.New("it must be a URL such as https://host/path or http://localhost:11434")
	}
	return nil
}

func checkKey(key *string) error {
	if *key = strings.TrimSpace(*key); strings.ContainsFunc(*key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return errors.New("it holds a character that no key has, such as a curly quote; paste it again")
	}
	return nil
}

// parseFile reads a config file. Its errors name the line, and never quote the file, which may hold a key.
func parseFile(path, text string) (Values, error) {
	var v Values
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&v)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return v, fmt.Errorf("%s:%d: unknown key %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		return v, fmt.Errorf("%s:%d: %s", path, line, plainWords(mistake, append(strings.Split(text, "\n"), "")[line-1]))
	}
	if err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	if key, err := v.tidy(); err != nil {
		return v, fmt.Errorf("%s:%d: %s: %w", path, lineOf(text, key), key, err)
	}
	for name, tool := range v.Tools {
		tool.File = fmt.Sprintf("%s:%d", path, lineOf(text, "tools."+name))
		v.Tools[name] = tool
	}
	return v, nil
}

// plainWords replaces the decoder's talk of bytes and Go types.
func plainWords(mistake *toml.DecodeError, line string) string {
	for _, cause := range [][2]string{
		{"\u00a0\u3000\u200b", "a no-break, wide or invisible space; retype the spaces"},
		{"“”‘’＝，", "a curly quote or a full-width sign; retype it in ASCII"}, {"`", "a backtick; remove any Markdown fence"},
	} {
		if strings.ContainsAny(line, cause[0]) && !strings.Contains(mistake.Error(), "cannot") {
			return "this line holds " + cause[1]
		}
	}
	message := strings.TrimPrefix(mistake.Error(), "toml: ")
	m := regexp.MustCompile(`cannot (?:decode|store) (?:TOML )?(.+?) into .* type \*?(\S+)`).FindStringSubmatch(message)
	if m == nil {
		return message + ` (text needs quotes, as in model = "name")`
	}
	wanted := map[string]string{"string": "text in quotes", "int": "a whole number", "bool": "true or false", "float64": "a number", "[]string": `a list such as ["a", "b"]`}[m[2]]
	if wanted == "" {
		return message
	}
	return fmt.Sprintf("this value must be %s, not of type %s", wanted, m[1])
}

func lineOf(text, key string) int {
	last := key[strings.LastIndexByte(key, '.')+1:]
	at := regexp.MustCompile(`(?im)^[^#=\n]*?` + regexp.QuoteMeta(last) + `["']?[ \t]*[=.\]]`).FindStringIndex(text)
	if at == nil {
		return 1
	}
	return strings.Count(text[:at[0]], "\n") + 1
}
