package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
)

const (
	readFile    = unix.LANDLOCK_ACCESS_FS_READ_FILE
	resolveUnix = 1 << 16
	// changes are all the rights of ABI 3 but executing and reading. Without REFER among them, renames between folders fail.
	changes    = (1<<15 - 1) &^ (unix.LANDLOCK_ACCESS_FS_EXECUTE | readFile | unix.LANDLOCK_ACCESS_FS_READ_DIR)
	fileRights = readFile | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE | resolveUnix
)

var errNoLandlock = errors.New("this kernel has no Landlock that stops truncation (Linux 6.2)")

// restrict applies Landlock to the calling thread alone.
func restrict(u setup) error {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || abi < 3 {
		return errNoLandlock
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: changes}
	if abi >= 6 {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= 9 {
		attr.Handled_access_fs |= resolveUnix
	}
	grants := map[string]uint64{"/run/systemd/resolve": resolveUnix, "/run/nscd": resolveUnix}
	writable := append([]string{"/tmp", "/dev"}, u.Writable...) // both are the namespace's own
	if u.Kind == Landlock {
		attr.Handled_access_fs |= readFile
		writable = slices.Concat(u.Writable, sharedDevices(), []string{"/dev/pts", "/dev/ptmx"})
		// Landlock only grants, so a path is hidden by granting all that is around it.
		for _, path := range allBut("/", append(u.Hidden, "/dev")) {
			grants[path] |= readFile
		}
	}
	for _, path := range writable {
		grants[path] = attr.Handled_access_fs
	}

	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return fmt.Errorf("create a Landlock ruleset: %w", errno)
	}
	defer unix.Close(int(ruleset))
	for path, rights := range grants {
		grant(ruleset, path, rights&attr.Handled_access_fs)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("apply Landlock: %w", errno)
	}
	return nil
}

// grant adds a rule if it can. A missing one only makes the sandbox stricter.
func grant(ruleset uintptr, path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}

// allBut lists the fewest paths that cover path and none of the hidden ones.
func allBut(path string, hidden []string) []string {
	if slices.Contains(hidden, path) {
		return nil
	}
	if !slices.ContainsFunc(hidden, func(h string) bool { return files.Within(path, h) }) {
		return []string{path}
	}
	var paths []string
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, allBut(filepath.Join(path, entry.Name()), hidden)...)
		}
	}
	return paths
}
