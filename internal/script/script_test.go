package script

import (
	"strings"
	"testing"

	"github.com/helve/helve/internal/testenv"
)

// These commands are only ever parsed.
func TestBlocklist(t *testing.T) {
	dir := testenv.Isolate(t)
	for source, blocked := range map[string]bool{
		"rm -rf /": true, "rm -fr /*": true, "rm --recursive ~/": true, `rm -R "$HOME"`: true, "rm -r ${HOME}/.": true, `\rm -r //`: true,
		"cd / && rm -rf *": true, "cd; rm -rf .": true, "rm -rf ..": true, "rm / -rf --no-preserve-root": true, "find / -delete": true,
		"a | sudo b": true, "echo `reboot`": true, "cat <(sudo ls)": true, "nohup nice -n 5 timeout -k 1 5 /sbin/shutdown": true,
		`sh -ec "bash -c 'sudo x'"`: true, "eval 'sudo x'": true, "bash <<E\nsudo x\nE": true, "cat <<E\n$(sudo x)\nE": true,
		"xargs -n 1 sudo rm": true, `find . -exec sudo rm {} \;`: true, "f() { s'u'do x; }": true, "sudo x\nif then": true, "systemctl reboot": true,
		"echo > /dev/sda": true, "dd if=x of=/dev/nvme0n1": true, "x | tee /dev/sdb1": true, "mkfs.ext4 /dev/sda1": true, "{ x; } &>> /dev/../dev/mem": true,
		"bash -o pipefail -c 'sudo x'": true, "env -i A=1 sudo x": true,

		"ls > /dev/null 2>&1": false, "rm -rf /tmp/build": false, "rm -rf ~/cache": false, "rm -rf '~'": false, `rm -rf "$DIR"/`: false, "rm -rf *": false,
		"cat <<'E'\nsudo x $(reboot)\nE": false, "command -v sudo": false, "git commit -m 'sudo reboot'": false, "dd if=/dev/zero of=f": false,
		"echo >&2 x": false, "exec 3<>/dev/tcp/127.0.0.1/1": false, "grep -r shutdown .": false, "./scripts/shutdown": false, "": false, "x=": false,
		"cd $X && rm -rf ..": false, "(cd /); rm -rf *": false, "cd -; rm -rf *": false, "cat <<E\nE": false,
	} {
		if err := Parse(source, dir).Check(); (err != nil) != blocked {
			t.Errorf("%q: %v", source, err)
		}
	}
}

func TestLasting(t *testing.T) {
	dir := testenv.Isolate(t)
	testenv.Write(t, dir, ".git/HEAD", "")
	for source, lasting := range map[string]bool{
		"rm -rf .git": true, "rm -rf ./.git/": true, "rm -rf .[!.]*": true, "rm -rf " + dir: true, "mv .git /tmp": true, "rm -r .git/objects": true,
		"git clean -fdx": true, "git -C x clean -X -f": true, "git stash drop": true, "git stash clear": true, "git branch -D x": true,
		"env git branch --delete x": true, "find . -delete": true,

		"rm -rf * .github .gitignore": false, "rm .git/index.lock": false, "git clean -fd": false, "git clean -nx": false,
		"git stash pop": false, "git branch x": false, "git": false, "find . -name '*.o' -delete": false,
	} {
		if why := Parse(source, dir).Lasting(dir); (why != "") != lasting {
			t.Errorf("%q: %q", source, why)
		}
	}
}

func TestDeepNestingEnds(t *testing.T) {
	testenv.Equal(t, Parse(strings.Repeat("eval ", 5000)+"x", "/").Partial, true)
}
