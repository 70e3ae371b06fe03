package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"github.com/helve/helve/internal/files"
)

// A Server is an entry of .mcp.json: a program to start, or a URL. Other clients' keys are ignored.
type Server struct {
	Type     string            `json:"type"`
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Env      map[string]string `json:"env"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
	Disabled bool              `json:"disabled"`
}

func (s *Settings) loadServers() error {
	s.Servers = map[string]Server{}
	for i, path := range []string{files.Config(".mcp.json"), nearest(s.Dir, ".mcp.json")} {
		text, err := files.ReadText(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
			continue
		} else if err != nil {
			return err
		}
		servers, err := parseServers(path, text)
		if err != nil {
			return err
		}
		if own := i == 0; len(servers) > 0 && (own || s.requireFile(path, text)) {
			maps.Copy(s.Servers, servers)
		}
	}
	return nil
}

func parseServers(path, text string) (map[string]Server, error) {
	var file struct {
		Servers map[string]Server `json:"mcpServers"`
	}
	err := json.Unmarshal([]byte(text), &file)
	line := func(offset int64) int { return strings.Count(text[:offset], "\n") + 1 }
	if mistake, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w (JSON has straight double quotes, and no comments or trailing commas)", path, line(mistake.Offset), err)
	}
	if mistake, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s cannot be of type %s", path, line(mistake.Offset), cmp.Or(mistake.Field, "the file"), mistake.Value)
	}
	if file.Servers == nil && strings.Trim(text, "{} \t\n") != "" {
		return nil, fmt.Errorf(`%s: the servers must stand under "mcpServers"`, path)
	}
	maps.DeleteFunc(file.Servers, func(_ string, server Server) bool { return server.Disabled })
	for name, server := range file.Servers {
		if (server.Command == "") == (server.URL == "") {
			return nil, fmt.Errorf("%s: the server %q needs either a command or a url", path, name)
		}
	}
	return file.Servers, err
}
