// Package config merges helve's settings from their sources, and remembers where each came from.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/wire"
)

// Settings are the merged values for one workspace.
type Settings struct {
	Values
	Dir string
	// Endpoint is the chosen provider as it is defined, before BaseURL and the like override it.
	Endpoint catalog.Provider
	// Sources says where each key was set. One that is missing has its default.
	Sources map[string]string
	// KeyNames are the variables that may hold a model key, and Keys those keys that were found.
	KeyNames, Keys []string
	Servers        map[string]Server
	// Untrusted lists what the workspace asks for and the user has not agreed to.
	Untrusted []Request
	Notices   []string

	trusts func(Request) bool
	// unfilledKey says that the only key is a placeholder.
	unfilledKey bool
}

// A layer is one source of values.
type layer struct {
	Values
	// source says where a key of this layer is set.
	source func(key string) string
	// variables are set for a .env file and for the environment, whose meaning depends on the provider.
	variables map[string]string
	dotenv    string
	// unfilled says that the variables are placeholders for keys.
	unfilled bool
	// credential is the layer's key or token, even if a higher layer's is sent.
	credential string
}

// Load reads every source. From the highest: flags, the nearest .env, the
// environment, the project's config, the user's config, the defaults.
func Load(dir string, flags Values) (*Settings, error) { return load(dir, flags, Request.granted) }

// LoadTrusting is [Load] as it would be if the user agreed to everything.
func LoadTrusting(dir string, flags Values) (*Settings, error) {
	return load(dir, flags, func(Request) bool { return true })
}

func load(dir string, flags Values, trusts func(Request) bool) (*Settings, error) {
	s := &Settings{Dir: dir, Sources: map[string]string{}, trusts: trusts}
	flagName := func(key string) string { return "--" + strings.ReplaceAll(key, "_", "-") }
	if key, err := flags.tidy(); err != nil {
		return nil, fmt.Errorf("%s: %w", flagName(key), err)
	}
	user, _, err := readLayer(files.Config("config.toml"))
	if err != nil {
		return nil, err
	}
	project, err := s.projectLayer(user.Values)
	if err != nil {
		return nil, err
	}
	configured := map[string]catalog.Provider{}
	maps.Copy(configured, user.Providers)
	maps.Copy(configured, project.Providers)
	s.KeyNames = KeyNames(configured)
	known := providers(configured)
	chosen := known[cmp.Or(flags.Provider, project.Provider, user.Provider)]
	dotenv, placeholders, err := dotenvLayers(dir, s.KeyNames, decidingKeys(chosen, configured))
	if err != nil {
		return nil, err
	}

	layers := []*layer{{Values: flags, source: flagName}, dotenv, environmentLayer(s.KeyNames), project, user, placeholders}
	if err := s.chooseEndpoint(layers, known); err != nil {
		return nil, err
	}
	for _, l := range layers {
		s.merge(l)
	}
	s.reviewDotenv(dotenv, layers[2:len(layers)-1])
	s.mergeDefaults()
	if s.Sources["permission_mode"] == "" && files.HoldsHome(dir) {
		s.PermissionMode = "ask"
		s.Notices = append(s.Notices, "the workspace holds your whole home folder, so helve starts in ask mode; start it in a project instead")
	}
	return s, s.loadServers()
}

func readLayer(path string) (l *layer, text string, err error) {
	l = &layer{source: func(key string) string { return fmt.Sprintf("%s in %s:%d", key, path, lineOf(text, key)) }}
	if text, err = files.ReadText(path); errors.Is(err, fs.ErrNotExist) {
		return l, "", nil
	} else if err == nil {
		l.Values, err = parseFile(path, text)
	}
	return l, text, err
}

// nearest returns the first regular file of that name from dir up to the repository's root, or "".
func nearest(dir, name string) string {
	for _, d := range files.UpToRepository(dir) {
		if _, err := files.ReadText(filepath.Join(d, name)); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return filepath.Join(d, name)
		}
	}
	return ""
}

// merge adds a layer below those merged so far. Lists and tables add up.
func (s *Settings) merge(l *layer) {
	into, from := reflect.ValueOf(&s.Values).Elem(), reflect.ValueOf(l.Values)
	for field, value := range from.Fields() {
		key, target := field.Tag.Get("toml"), into.FieldByIndex(field.Index)
		switch {
		case value.IsZero():
		case target.IsZero():
			target.Set(value)
			s.Sources[key] = l.source(key)
		case value.Kind() == reflect.Slice:
			target.Set(reflect.AppendSlice(target, value))
			s.Sources[key] += ", " + l.source(key)
		case value.Kind() == reflect.Map:
			for name, entry := range value.Seq2() {
				if !target.MapIndex(name).IsValid() {
					target.SetMapIndex(name, entry)
				}
			}
			s.Sources[key] += ", " + l.source(key)
		}
	}
}

// Describe lists each key, its value with any secret masked, and its source.
func (s *Settings) Describe() [][]string {
	var rows [][]string
	for field, value := range reflect.ValueOf(s.Values).Fields() {
		key, shown := field.Tag.Get("toml"), fmt.Sprint(reflect.Indirect(value))
		switch {
		case value.IsZero():
			shown = "-"
		case key == "api_key" || key == "auth_token":
			shown = "(hidden)"
		case key == "base_url":
			shown = Redacted(shown)
		case value.Kind() == reflect.Map:
			names := strings.Fields(strings.Trim(fmt.Sprint(value.MapKeys()), "[]"))
			shown = strings.Join(slices.Sorted(slices.Values(names)), ", ")
		}
		rows = append(rows, []string{key, shown, cmp.Or(s.Sources[key], "default")})
	}
	return rows
}

// Defaults returns the settings that hold when nothing is set.
func Defaults(dir string) *Settings {
	s := &Settings{Dir: dir, Endpoint: catalog.Providers[0], Sources: map[string]string{}, KeyNames: KeyNames(nil)}
	s.mergeDefaults()
	return s
}

func (s *Settings) mergeDefaults() {
	local := s.Endpoint.Local || catalog.IsLoopback(cmp.Or(s.BaseURL, s.Endpoint.BaseURL))
	s.merge(&layer{source: func(string) string { return "" }, Values: Values{
		Provider: s.Endpoint.Name, BaseURL: s.Endpoint.BaseURL, API: s.Endpoint.API, Model: s.Endpoint.Model,
		PermissionMode: "auto", Sandbox: "auto", Network: new(false),
		StreamIdleTimeout: Duration{wire.DefaultIdle(local)}, OutageTimeout: Duration{wire.DefaultOutage},
		MCPStartTimeout: Duration{15 * time.Second}, MCPCallTimeout: Duration{5 * time.Minute},
	}})
}
