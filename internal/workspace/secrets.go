package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helve/helve/internal/dotenv"
	"github.com/helve/helve/internal/files"
)

// homeStores are where programs keep credentials, relative to the home folder.
var homeStores = []string{
	".ssh", ".gnupg", ".netrc", ".git-credentials", ".password-store", ".pgpass", ".my.cnf", ".vault-token",
	".aws", ".azure", ".kube", ".docker/config.json", ".oci", ".terraform.d/credentials.tfrc.json",
	".npmrc", ".pypirc", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml", ".cache/huggingface/token",
	".config/gcloud", ".config/gh", ".config/glab-cli", ".config/git/credentials", ".config/op", ".config/rclone",
	".config/anthropic", ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".pi/agent/auth.json",
	".local/share/keyrings", ".mozilla", ".config/google-chrome", ".config/chromium", "Library/Keychains",
	".bash_history", ".zsh_history",
}

func credentialStores() []string {
	stores := []string{files.Real(files.Config()), files.Real(files.State())}
	home := files.Real(files.Home())
	for _, name := range homeStores {
		stores = append(stores, files.Real(filepath.Join(home, name)))
	}
	return stores
}

// IsSecret reports whether no tool may read the resolved path.
func (w *Workspace) IsSecret(path string) bool {
	for _, store := range w.stores() {
		if withinFold(store, path) {
			return true
		}
	}
	for _, glob := range w.options.Secrets {
		if doublestar.MatchUnvalidated(w.absoluteGlob(glob)+"/**", path) {
			return true
		}
	}
	return (isDotenv(path) || slices.Contains(w.linkedDotenvs(), path)) && w.holdsKey(path)
}

// withinFold ignores case, as the file systems of macOS do.
func withinFold(dir, path string) bool {
	return len(path) >= len(dir) && strings.EqualFold(path[:len(dir)], dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// absoluteGlob anchors a glob as .gitignore would: one with no slash matches at any depth.
func (w *Workspace) absoluteGlob(glob string) string {
	if glob = strings.TrimSuffix(glob, "/"); !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if strings.HasPrefix(glob, "~/") {
		return files.EscapeGlob(files.Real(files.Home())) + glob[1:]
	}
	return filepath.Clean(files.Absolute(files.EscapeGlob(w.Dir), glob))
}

func isDotenv(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return name == ".env" || strings.HasPrefix(name, ".env.") &&
		!slices.Contains([]string{".example", ".sample", ".template", ".dist"}, filepath.Ext(name))
}

func (w *Workspace) holdsKey(path string) bool {
	text, _ := files.ReadText(path)
	return dotenv.Without(text, w.options.KeyNames) != text
}

// WithoutKeys returns a .env file less its model keys.
func (w *Workspace) WithoutKeys(path string) string {
	text, _ := files.ReadText(path)
	return dotenv.Without(text, w.options.KeyNames)
}

// dotenvs lists the files, resolved, that are named like a .env from the workspace up to the repository's root.
func (w *Workspace) dotenvs() []string {
	var paths []string
	for _, dir := range files.UpToRepository(w.Dir) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if isDotenv(entry.Name()) {
				paths = append(paths, files.Real(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return paths
}
