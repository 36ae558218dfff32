package installs

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"perch/tests/internal/rig"
)

// openTerminal returns the keyboard's end and the program's.
func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = terminal.Close(), keyboard.Close() })
	return keyboard, terminal
}

func TestAPersonAtATerminalIsAsked(t *testing.T) {
	t.Parallel()
	p, file := newPerson(t, newMirror(t)), writeBundle(t, "1.0.0", nil)
	install := func(consent string) int {
		keyboard, terminal := openTerminal(t)
		cmd := p.Command("install", file)
		cmd.Stdin = terminal
		asking := rig.Background(t, cmd)
		for _, turn := range [][2]string{{"Where notes are", "/a\n"}, {"Another", "\n"}, {"not shown", "s3cret-value\r"}, {"Go on?", consent}} {
			asking.AwaitOutput(turn[0])
			require.Empty(t, p.folders())
			_, err := keyboard.WriteString(turn[1])
			require.NoError(t, err)
		}
		code := asking.Wait()
		require.NotContains(t, asking.Output(), "s3cret-value")
		return code
	}
	require.Equal(t, 1, install("\n"))
	require.Empty(t, p.Run("secret", "list"))
	require.Zero(t, install("y\n"))
	p.Serve()
	p.requireStarted("notes", start{"1.0.0", words("/a"), "s3cret-value"})
}
