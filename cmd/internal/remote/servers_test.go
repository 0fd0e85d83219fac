//go:build unix

package remote

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// skip fails instead where every test is meant to run.
func skip(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CULPRIT_TEST_NO_SKIP") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// program finds one that the test needs. Servers are not on every user's PATH.
func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + name)
	}
	if err != nil {
		skip(t, name+" is not installed")
	}
	return path
}

// A site is the folder of some servers. Its path is short, for the sake of sockets.
type site struct{ *world }

func newSite(t *testing.T) site {
	t.Helper()
	dir, err := os.MkdirTemp("", "site") //nolint:usetesting // The test's own folder has a long name.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return site{&world{T: t, dir: dir}}
}

// ports returns some that are free on 127.0.0.1.
func (s site) ports(n int) (ports []any) {
	s.Helper()
	for range n {
		listener, err := new(net.ListenConfig).Listen(s.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			s.Fatal(err)
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// write makes a file, with the site's folder for each @ in it.
func (s site) write(name, format string, args ...any) {
	s.Helper()
	content := fmt.Sprintf(strings.ReplaceAll(format, "@", s.dir), args...)
	if err := os.WriteFile(s.path(name), []byte(content), 0o600); err != nil {
		s.Fatal(err)
	}
}

// serve runs a server until the test ends, and shows its log if that fails.
func (s site) serve(args ...string) {
	s.Helper()
	log, err := os.CreateTemp(s.dir, filepath.Base(args[0]))
	if err != nil {
		s.Fatal(err)
	}
	defer log.Close()
	cmd := exec.Command(args[0], args[1:]...) //nolint:noctx // It has to outlive the test's context.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = s.dir, log, log, launcherAttributes()
	cmd.Env = append(os.Environ(), "SLURM_CONF="+s.path("slurm.conf"))
	if err := cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(5*time.Second, func() { endGroup(cmd.Process, true) }).Stop()
		_ = cmd.Wait()
		if said, _ := os.ReadFile(log.Name()); s.Failed() {
			s.Logf("%s said:\n%s", args[0], said)
		}
	})
}

// startSSH starts an sshd, and returns the launcher that logs in to it. Every login
// prints a banner on standard output.
func startSSH(t *testing.T) string {
	t.Helper()
	sshd, ssh := program(t, "sshd"), program(t, "ssh")
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	if os.Geteuid() == 0 {
		// As root, sshd insists on this empty folder, which its package makes at boot.
		_ = os.Mkdir("/run/sshd", 0o755)
	}
	s := newSite(t)
	port := s.ports(1)[0]
	s.sh(`for key in host user; do ssh-keygen -q -t ed25519 -N "" -f $key; done; echo "site $(cat host.pub)" >known_hosts`)
	s.write("sshd_config", `
ListenAddress 127.0.0.1:%d
HostKey @/host
AuthorizedKeysFile @/user.pub
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
PermitUserRC no
SetEnv HOME=@
ForceCommand printf 'Welcome to the site'; eval "exec $SSH_ORIGINAL_COMMAND"
`, port)
	s.write("ssh_config", `
HostName 127.0.0.1
Port %d
User %s
HostKeyAlias site
IdentityFile @/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile @/known_hosts
GlobalKnownHostsFile /dev/null
`, port, me.Username)
	s.serve(sshd, "-D", "-e", "-f", s.path("sshd_config"))
	launcher := fmt.Sprintf("%s -F %s site", ssh, s.path("ssh_config"))
	s.eventually(launcher + " true >/dev/null")
	return launcher
}

// startSlurm starts a cluster of two nodes with room for one job each. It returns
// the variable that leads Slurm's commands there.
func startSlurm(t *testing.T) string {
	t.Helper()
	munged, controller, node := program(t, "munged"), program(t, "slurmctld"), program(t, "slurmd")
	program(t, "srun")
	if os.Geteuid() != 0 {
		skip(t, "Slurm's servers need root")
	}
	s := newSite(t)
	s.sh("umask 077; head -c 128 /dev/urandom >munge.key; mkdir state spool-a spool-b")
	s.serve(munged, "--foreground", "--force", "--socket="+s.path("munge"), "--key-file="+s.path("munge.key"),
		"--pid-file="+s.path("munge.pid"), "--seed-file="+s.path("munge.seed"))
	s.eventually("test -S munge")

	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	host, _, _ = strings.Cut(host, ".")
	s.write("slurm.conf", `
ClusterName=test
SlurmctldHost=%s(127.0.0.1)
SlurmctldPort=%d
SlurmUser=root
AuthInfo=socket=@/munge
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=@/state
SlurmdSpoolDir=@/spool-%%n
SlurmctldPidFile=@/slurmctld.pid
SlurmdPidFile=@/slurmd-%%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1
ReturnToService=2
NodeName=a NodeHostname=%[1]s NodeAddr=127.0.0.1 CPUs=1 Port=%[3]d
NodeName=b NodeHostname=%[1]s NodeAddr=127.0.0.1 CPUs=1 Port=%[4]d
PartitionName=main Nodes=a,b Default=YES State=UP
`, append([]any{host}, s.ports(3)...)...)
	s.serve(controller, "-D", "-i")
	s.serve(node, "-D", "-N", "a")
	s.serve(node, "-D", "-N", "b")
	conf := "SLURM_CONF=" + s.path("slurm.conf")
	s.eventually(`test "$(` + conf + ` sinfo -h -o '%D %t')" = "2 idle"`)
	return conf
}
