package config

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/helve/helve/internal/files"
)

// SaveEndpoint puts a provider, its address, its key and a model at the top of the user's
// config, which only the user can then read. Lines that said otherwise become comments.
func SaveEndpoint(v Values) (path string, err error) {
	path = files.Real(files.Config("config.toml"))
	old, err := files.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	head, err := toml.Marshal(struct {
		Provider string `toml:"provider"`
		BaseURL  string `toml:"base_url,omitempty"`
		APIKey   string `toml:"api_key,omitempty"`
		Model    string `toml:"model,omitempty"`
	}{v.Provider, v.BaseURL, v.APIKey, v.Model})
	if err != nil {
		return "", err
	}
	top := regexp.MustCompile(`(?m)^[ \t]*\[`).Split(old, 2)[0]
	replaced := regexp.MustCompile(`(?im)^[ \t]*["']?(provider|base_url|api|api_key|auth_token|model)["']?[ \t]*=`)
	return path, files.WritePrivate(path, []byte(string(head)+replaced.ReplaceAllString(top, "# $0")+strings.TrimPrefix(old, top)))
}
