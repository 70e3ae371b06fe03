package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/workspace"
)

// A setup is what a helper enforces for its whole life.
type setup struct {
	Kind    Kind
	Network bool
	// Writable folders can be changed. Visible ones stay readable even under a private /tmp or /run.
	Writable, Visible []string
	// Hidden is for Landlock, which cannot change its mind later.
	Hidden []string
	// Tmp, if set, becomes /tmp. Masks is the folder that mounts take their sources from.
	Tmp, Masks string
	// RuntimeDir holds the sockets of the user's session.
	RuntimeDir string
	// OverridesOwners keeps root's power over other users' files.
	OverridesOwners bool
}

func (s *Sandbox) setupFor(kind Kind, p Policy) setup {
	if kind == None {
		return setup{Kind: None}
	}
	guards := s.workspace.Guards()
	project := s.workspace.Writable()
	if guards.GitDir != "" && !anyHolds(project, guards.GitDir) {
		project = append(project, guards.GitDir)
	}
	above := files.UpToRepository(s.workspace.Dir)
	u := setup{Kind: kind, Network: p.Network, Writable: buildCaches(), Masks: s.scratch.mask("")}
	u.Hidden = append(guards.Hidden, files.Real(files.State()), files.Real(files.Config())) // they may not exist yet
	u.RuntimeDir = os.Getenv("XDG_RUNTIME_DIR")
	u.Visible = slices.Concat(project, programFolders(), []string{files.Home(), above[len(above)-1]})
	if !p.ReadOnly {
		u.Writable = append(u.Writable, project...)
	}
	u.OverridesOwners = os.Getuid() == 0 && slices.ContainsFunc(project, func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && dir != "/tmp" && info.Sys().(*syscall.Stat_t).Uid != 0
	})

	if kind == Namespaces {
		if !s.sharesTmp() {
			u.Tmp = s.scratch.tmp()
		}
		return u
	}
	u.Writable = append(u.Writable, s.scratch.tmp())
	for _, shared := range []string{files.Real("/tmp"), files.Real(os.TempDir()), "/dev/shm"} {
		// A grant on /tmp would reach a read-only workspace below it.
		if !p.ReadOnly || !slices.ContainsFunc(project, func(dir string) bool { return files.Within(shared, dir) }) {
			u.Writable = append(u.Writable, shared)
		}
	}
	return u
}

// environment adapts the commands' variables to what the setup lets them reach.
func (s *Sandbox) environment(u setup) []string {
	env := append(slices.Clone(s.env), "PWD="+s.workspace.Dir)
	if u.Kind == None {
		return env
	}
	if u.Kind == Namespaces {
		env = append(env, "TMPDIR=/tmp")
	} else {
		env = append(env, "TMPDIR="+s.scratch.tmp())
	}
	if os.Getuid() == 0 {
		env = append(env, "TAR_OPTIONS=--no-same-owner") // root without its capabilities cannot give files away
	}
	// An unreachable proxy would also take the requests for a command's own servers.
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return u.Kind == Namespaces && !u.Network && slices.Contains([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, name)
	})
}

// buildCaches lists the caches of the installed build tools, and creates those
// that a first build would. It leaves out their bin folders and their config.
func buildCaches() []string {
	home, cache := files.Home(), files.XDG("XDG_CACHE_HOME", ".cache")
	if runtime.GOOS == "darwin" {
		cache = home + "/Library/Caches"
	}
	or := func(variable, fallback string) string { return cmp.Or(os.Getenv(variable), fallback) }
	goPath, _, _ := strings.Cut(or("GOPATH", home+"/go"), ":")
	cargo, gradle := or("CARGO_HOME", home+"/.cargo"), or("GRADLE_USER_HOME", home+"/.gradle")
	var caches []string
	for program, paths := range map[string][]string{
		"go":            {or("GOCACHE", cache+"/go-build"), or("GOMODCACHE", goPath+"/pkg/mod"), goPath + "/pkg/sumdb"},
		"golangci-lint": {cache + "/golangci-lint"},
		"npm":           {or("npm_config_cache", home+"/.npm")},
		"yarn":          {cache + "/yarn"},
		"pnpm":          {cache + "/pnpm", files.XDG("XDG_DATA_HOME", ".local/share") + "/pnpm/store"},
		"bun":           {home + "/.bun/install/cache"},
		"deno":          {cache + "/deno"},
		"pip3":          {or("PIP_CACHE_DIR", cache+"/pip")},
		"uv":            {or("UV_CACHE_DIR", cache+"/uv"), home + "/.cache/uv"},
		"cargo":         {cargo + "/registry", cargo + "/git"},
		"java":          {home + "/.m2/repository", home + "/.m2/wrapper", gradle + "/caches", gradle + "/wrapper", gradle + "/daemon", gradle + "/native", gradle + "/.tmp"},
		"ccache":        {cache + "/ccache"},
		"zig":           {cache + "/zig"},
	} {
		for _, path := range paths {
			if !filepath.IsAbs(path) || files.HoldsHome(files.Real(path)) {
				continue
			}
			if !files.Exists(path) {
				if _, err := exec.LookPath(program); err != nil || !files.Exists(home) || os.MkdirAll(path, 0o755) != nil {
					break
				}
			}
			caches = append(caches, files.Real(path))
		}
	}
	return caches
}

// programFolders lists PATH. A bin folder brings its parent, as a virtual environment needs.
func programFolders() []string {
	var dirs []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if dir = filepath.Clean(dir); filepath.Base(dir) == "bin" && strings.Count(dir, "/") > 2 && !strings.HasPrefix(dir, "/run/") {
			dir = filepath.Dir(dir)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

func anyHolds(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return files.Within(dir, path) })
}

// A mount guards one path. The helper makes it again whenever it has vanished, as it does when an editor saves.
type mount struct {
	Target string
	// Mask names what covers the target. With none, the target is bound onto itself.
	Mask string
	// Writable is for a folder that is only bound so that it cannot be renamed.
	Writable bool
}

func (s *Sandbox) mounts(u setup, g workspace.Guards) ([]mount, error) {
	var pins, covers []mount
	// Where /tmp is shared, a command could otherwise swap a mask for a link, which helve would write through.
	for _, path := range append(g.Frozen, s.scratch.mask("")) {
		if !anyHolds(u.Writable, path) {
			continue
		}
		covers = append(covers, mount{Target: path})
		for dir := filepath.Dir(path); dir != "/" && anyHolds(u.Writable, filepath.Dir(dir)); dir = filepath.Dir(dir) {
			pins = append(pins, mount{Target: dir, Writable: true})
		}
	}
	for _, path := range g.Hidden {
		// Build tools take an empty credentials file better than an unreadable one.
		// In the project, an empty one would pass for the real thing.
		mask := "empty"
		if anyHolds(s.workspace.Writable(), path) {
			mask = "denied"
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			mask += ".d"
		}
		covers = append(covers, mount{Target: path, Mask: mask})
	}
	// A file stays masked for the run, so that no command can lift its mask by changing git's index.
	for _, path := range g.Filtered {
		if _, known := s.masked[path]; !known {
			s.masked[path] = "\x00"
		}
	}
	for path, shown := range s.masked {
		if text := s.workspace.WithoutKeys(path); text != shown {
			if err := os.WriteFile(s.scratch.mask(files.Key(path)), []byte(text), 0o600); err != nil {
				return nil, err
			}
			s.masked[path] = text
		}
		covers = append(covers, mount{Target: path, Mask: files.Key(path)})
	}
	slices.SortFunc(pins, func(a, b mount) int { return strings.Compare(a.Target, b.Target) })
	return slices.Compact(append(pins, covers...)), nil
}
