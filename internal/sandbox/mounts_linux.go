package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/helve/helve/internal/files"
)

// sharedDevices are the devices that commands may open. Disks are not among them: root could read any secret there.
func sharedDevices() []string {
	gpus, _ := filepath.Glob("/dev/nvidia*")
	return append(gpus, "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/dri", "/dev/kfd")
}

// enterNamespaces makes the file system read-only, covers the folders where
// other programs keep their sockets, and puts back what commands need.
func enterNamespaces(u setup) (guard func([]mount) error, err error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return nil, fmt.Errorf("mount: %w", err)
	}
	masks, err := unix.Open(u.Masks, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	covered := []string{"/dev", "/run"}
	if dir := u.RuntimeDir; filepath.IsAbs(dir) && !anyHolds(covered, dir) && !files.HoldsHome(dir) && !files.Within("/tmp", dir) {
		covered = append(covered, dir)
	}
	trees, err := takeTrees(u, covered)
	if err != nil {
		return nil, err
	}
	if err := setReadOnly(unix.AT_FDCWD, "/"); err != nil {
		return nil, fmt.Errorf("make / read-only: %w", err)
	}
	// As root, a writable /proc/sys would reach the whole machine.
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return nil, fmt.Errorf("mount /proc: %w", err)
	}
	for _, dir := range covered {
		if err := unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil && !errors.Is(err, unix.ENOENT) {
			return nil, fmt.Errorf("cover %s: %w", dir, err)
		}
	}
	if err := furnishDev(); err != nil {
		return nil, fmt.Errorf("set up /dev: %w", err)
	}
	for _, target := range slices.Sorted(maps.Keys(trees)) { // parents first
		if err := attach(trees[target], target); err != nil {
			return nil, fmt.Errorf("mount %s: %w", target, err)
		}
	}
	if !u.Network {
		err = raiseLoopback()
	}
	return (&guardian{masks, map[string]uint64{}}).ensure, err
}

// takeTrees copies, by target, the mounts that must outlast the covering.
func takeTrees(u setup, covered []string) (map[string]int, error) {
	trees := map[string]int{}
	take := func(source, target string, writable bool) error {
		tree, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if err == nil && !writable {
			err = setReadOnly(tree, "")
		}
		if err == nil {
			trees[target] = tree
		}
		return err
	}
	if u.Tmp != "" {
		covered = append(slices.Clip(covered), "/tmp")
		if err := take(u.Tmp, "/tmp", true); err != nil {
			return nil, fmt.Errorf("bind /tmp: %w", err)
		}
	}
	for _, path := range slices.Concat(u.Visible, sharedDevices(), []string{files.Real("/etc/resolv.conf")}) {
		if anyHolds(covered, path) && !slices.Contains(covered, path) && !anyHolds(u.Writable, path) {
			_ = take(path, path, false) // what is missing is not needed
		}
	}
	for _, path := range u.Writable {
		// A mount within a writable one would only make renames across it fail.
		if path == "/" || !anyHolds(u.Writable, filepath.Dir(path)) {
			if err := take(path, path, true); err != nil {
				return nil, fmt.Errorf("bind %s: %w", path, err)
			}
		}
	}
	return trees, nil
}

func setReadOnly(fd int, path string) error {
	return unix.MountSetattr(fd, path, unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// attach mounts a tree. A missing target lies in a folder of the namespace's own, and is created.
func attach(tree int, target string) error {
	defer unix.Close(tree)
	var stat unix.Stat_t
	if !files.Exists(target) && unix.Fstat(tree, &stat) == nil {
		if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			_ = os.MkdirAll(target, 0o755)
		} else if os.MkdirAll(filepath.Dir(target), 0o755) == nil {
			_ = os.WriteFile(target, nil, 0o644)
		}
	}
	if info, err := os.Lstat(target); err == nil && info.Mode()&os.ModeSymlink != 0 && unix.Fstat(tree, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return nil // a folder on PATH that is a link, inside a tree that is already back
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, target, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func furnishDev() error {
	err := cmp.Or(os.Mkdir("/dev/shm", 0o777), os.Mkdir("/dev/pts", 0o755),
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"))
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "/proc/self/fd/0", "stdout": "/proc/self/fd/1", "stderr": "/proc/self/fd/2",
	} {
		err = cmp.Or(err, os.Symlink(target, "/dev/"+name))
	}
	return err
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// A guardian keeps the guarding mounts in place.
type guardian struct {
	masks int
	// placed maps each target to the id of the mount that was put there.
	placed map[string]uint64
}

func (g *guardian) ensure(mounts []mount) error {
	for _, m := range mounts {
		id, exists := mountID(m.Target)
		if !exists || g.placed[m.Target] == id {
			continue
		}
		from, source := unix.AT_FDCWD, m.Target
		if m.Mask != "" {
			from, source = g.masks, m.Mask
		}
		tree, err := unix.OpenTree(from, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_SYMLINK_NOFOLLOW)
		if err == nil && !m.Writable {
			err = setReadOnly(tree, "")
		}
		if err == nil {
			err = attach(tree, m.Target)
		}
		if err != nil {
			return fmt.Errorf("the sandbox cannot guard %s: %w", m.Target, err)
		}
		g.placed[m.Target], _ = mountID(m.Target)
	}
	return nil
}

func mountID(path string) (id uint64, exists bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MNT_ID, &stat)
	if stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 {
		return ^uint64(0), err == nil // ids are reused, so only a mount point's counts
	}
	return stat.Mnt_id, err == nil
}
