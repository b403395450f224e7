//go:build kubelet

package peer

import (
	"context"
	"os"
	"strings"
	"time"
)

// PollInterval is how often a plugin looks at its files.
const PollInterval = 200 * time.Millisecond

// Sleep returns false if the context ends first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Watch sends a file's rows of words at once, after each change, and at each tick of resend, which may be nil.
// A missing file has no rows.
func (d Dir) Watch(ctx context.Context, name string, resend <-chan time.Time, send func(rows [][]string) error) error {
	for {
		content := readSettled(d.Path(name))
		if err := send(splitRows(content)); err != nil {
			return err
		}
		for due := false; !due; {
			select {
			case <-ctx.Done():
				return nil
			case <-resend:
				due = true
			case <-time.After(PollInterval):
				due = readSettled(d.Path(name)) != content
			}
		}
	}
}

// A shell empties a file before it writes to it, which must not look as if every device had gone.
func readSettled(path string) string {
	content, _ := os.ReadFile(path)
	if len(content) == 0 {
		time.Sleep(PollInterval / 4)
		content, _ = os.ReadFile(path)
	}
	return string(content)
}

func splitRows(content string) (rows [][]string) {
	for line := range strings.Lines(content) {
		if words := strings.Fields(line); len(words) > 0 {
			rows = append(rows, words)
		}
	}
	return rows
}
