package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/dotenv"
	"github.com/helve/helve/internal/files"
)

// otherNames are the variables that helve reads beside keys.
var otherNames = []string{modelEnv, catalog.Providers[0].URLEnv, catalog.Providers[1].URLEnv}

func environmentLayer(keyNames []string) *layer {
	l := &layer{variables: map[string]string{}}
	for _, name := range slices.Concat(keyNames, otherNames) {
		l.variables[name] = strings.TrimSpace(os.Getenv(name))
	}
	return l
}

// dotenvLayers returns the nearest .env that sets one of the deciding keys or of the other names.
// A key that is only a placeholder sets nothing. The nearest such keys come apart, to rank below every real one.
func dotenvLayers(dir string, keyNames, deciding []string) (file, placeholders *layer, err error) {
	placeholders = &layer{}
	for _, d := range files.UpToRepository(dir) {
		path := d + "/.env"
		text, _ := files.ReadText(path) // One that is unreadable, or a folder, is not ours.
		variables, err := dotenv.Parse(text, slices.Concat(deciding, otherNames))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", path, err)
		}
		unfilled := maps.Clone(variables)
		maps.DeleteFunc(unfilled, func(name, value string) bool {
			return !slices.Contains(deciding, name) || !isPlaceholder(value)
		})
		if len(unfilled) > 0 && placeholders.dotenv == "" {
			placeholders = &layer{variables: unfilled, dotenv: path, unfilled: true}
		}
		if len(variables) == len(unfilled) {
			continue
		}
		// The other keys are not sent, but must be kept out of what tools return.
		if all, err := dotenv.Parse(text, slices.Concat(keyNames, otherNames)); err == nil {
			variables = all
		}
		maps.DeleteFunc(variables, func(name, _ string) bool { return unfilled[name] != "" })
		return &layer{variables: variables, dotenv: path}, placeholders, nil
	}
	return &layer{}, placeholders, nil
}

// decidingKeys lists the keys that make a .env helve's. The key of a later preset that is not in use may be another
// program's, and must not hide a .env further up.
func decidingKeys(chosen catalog.Provider, configured map[string]catalog.Provider) []string {
	names := keyNamesOf(append(slices.Collect(maps.Values(configured)), chosen)...)
	for _, p := range catalog.Providers {
		if p.Original {
			names = append(names, keyNamesOf(catalog.Provider{KeyEnv: p.KeyEnv, TokenEnv: p.TokenEnv})...)
		}
	}
	return names
}

// placeholderWords are those with which a template asks for a key.
var placeholderWords = []string{
	"your", "here", "changeme", "change", "replace", "replaceme", "insert", "paste", "enter", "fill",
	"placeholder", "example", "todo", "tbd", "redacted", "yourkey", "yourapikey",
}

// keyWords say nothing by themselves, as in "sk-ant-" or "api_key".
var keyWords = []string{"sk", "ant", "api", "api03", "proj", "or", "v1", "key", "token", "anthropic", "openai"}

// isPlaceholder reports whether a key is still what a template had in its place.
func isPlaceholder(key string) bool {
	elided := strings.Contains(key, "...") || strings.ContainsAny(key, "…*<>")
	if elided || strings.ContainsFunc(key, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	random := func(word string) bool { return len(word) >= 12 && strings.ContainsAny(word, "123456789") }
	asking := func(word string) bool {
		return slices.Contains(placeholderWords, word) || len(word) >= 3 && strings.Trim(word, "x") == ""
	}
	saysMore := func(word string) bool { return !slices.Contains(keyWords, word) }
	if slices.ContainsFunc(words, random) {
		return false
	}
	return slices.ContainsFunc(words, asking) || !slices.ContainsFunc(words, saysMore)
}

func (l *layer) valuesOf(names []string) []string {
	var values []string
	for _, name := range names {
		values = append(values, l.variables[name])
	}
	return values
}

// interpret turns a layer's variables into values for the provider.
func (l *layer) interpret(p catalog.Provider) error {
	names := map[string]string{"api_key": p.KeyEnv, "auth_token": p.TokenEnv, "base_url": p.URLEnv, "model": modelEnv}
	if l.variables[p.KeyEnv] == "" && l.variables[p.OtherKeyEnv] != "" {
		names["api_key"] = p.OtherKeyEnv
	}
	l.source = func(key string) string { return names[key] + " in " + cmp.Or(l.dotenv, "the environment") }
	value := func(key string) string { return l.variables[names[key]] }
	l.Values = Values{APIKey: value("api_key"), AuthToken: value("auth_token"), BaseURL: value("base_url"), Model: value("model")}
	key, err := l.tidy()
	if err != nil && l.unfilled {
		l.Values = Values{} // A placeholder that cannot even be sent is no key.
	} else if err != nil {
		return fmt.Errorf("%s: %w", l.source(key), err)
	}
	return nil
}
