package config

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/helve/helve/internal/files"
)

// A Request is something in the workspace that takes effect only once the user has seen it and agreed.
type Request struct {
	File string
	// Content is what the user agrees to. Any change to it asks again.
	Content string
	// Blocking says that helve cannot run without an answer.
	Blocking bool

	key string
}

func (r Request) granted() bool { return files.Exists(files.State("trust", r.key)) }

// Grant records the user's yes.
func (r Request) Grant() error {
	return files.WritePrivate(files.State("trust", r.key), []byte(r.File+"\n"))
}

// require reports whether the user has agreed to r, and lists it if not.
func (s *Settings) require(r Request) bool {
	if s.trusts(r) {
		return true
	}
	s.Untrusted = append(s.Untrusted, r)
	return false
}

func (s *Settings) requireFile(path, text string) bool {
	return s.require(Request{File: path, Content: text, key: files.Key("file", path, text)})
}

// projectLayer reads the project's config. Until it is trusted, only what is harmless or stricter than the user's own applies.
func (s *Settings) projectLayer(user Values) (*layer, error) {
	path := nearest(s.Dir, ".helve/config.toml")
	l, text, err := readLayer(path)
	if err != nil {
		return nil, err
	}
	all := l.Values
	// This is a list of what is safe, so that a key added later waits for trust.
	safe := Values{
		Effort: all.Effort, MaxTokens: all.MaxTokens, ContextWindow: all.ContextWindow, Deny: all.Deny, Secrets: all.Secrets,
		StreamIdleTimeout: all.StreamIdleTimeout, MCPStartTimeout: all.MCPStartTimeout, MCPCallTimeout: all.MCPCallTimeout,
		OutageTimeout: all.OutageTimeout, Temperature: all.Temperature, SmallModel: all.SmallModel,
		MaxTurns: tighter(all.MaxTurns, user.MaxTurns), TokenBudget: tighter(all.TokenBudget, user.TokenBudget),
	}
	if all.Provider == "" && all.BaseURL == "" {
		safe.Model = all.Model
	}
	if slices.Index(Modes, all.PermissionMode) <= slices.Index(Modes, cmp.Or(user.PermissionMode, "auto")) && (all.PermissionMode != "auto" || !files.HoldsHome(s.Dir)) {
		safe.PermissionMode = all.PermissionMode
	}
	if all.Network != nil && !*all.Network {
		safe.Network = all.Network
	}
	if all.Sandbox == "auto" {
		safe.Sandbox = all.Sandbox
	}
	if !reflect.DeepEqual(safe, all) && !s.requireFile(path, text) {
		l.Values = safe
	}
	return l, nil
}

// tighter returns the project's limit if it is within the user's, where 0 is no limit.
func tighter(project, user int) int {
	if user > 0 && project > user {
		return 0
	}
	return project
}

// Shown is the content as the user reviews it, with any key masked.
func (r Request) Shown() string {
	keys := regexp.MustCompile(`(?im)^([ \t]*(?:api_key|auth_token)[ \t]*=[ \t]*)["'][\w.-]*["']`)
	return keys.ReplaceAllString(strings.TrimSpace(r.Content), `$1"(hidden)"`)
}
