// Package remote runs probes on other machines. A launcher such as ssh or srun
// starts a worker there, and a [Slot] talks to it over its standard input and
// output.
//
// The worker speaks first, with a greeting on a line of its own. All that follows
// is frames: a line "<kind> <size>", that many bytes, and a line break, which makes
// launchers that buffer by lines pass the frame on. The slot sends one request at a
// time, after any data that belongs to it, and the worker answers each with one
// reply, after any output of the probe.
package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// protocol changes with any message, the types of packages worktree and state included.
	protocol = 3
	greeting = "git-culprit worker, protocol "

	// maxMessage bounds a request or a reply, and maxChunk a frame of data.
	maxMessage = 64 << 20
	maxChunk   = 64 << 10

	// heartbeat is how often a worker shows that it is there.
	heartbeat = time.Second
)

type kind string

const (
	kindData   kind = "data"   // either way: part of a pack, an archive or output
	kindSetup  kind = "setup"  // request: a setup, after an archive of carried files
	kindParcel kind = "parcel" // request: a git.Parcel, after its pack
	kindProbe  kind = "probe"  // request: a worktree.Probe
	kindCancel kind = "cancel" // to the worker: end the probe, forget the data so far
	kindReply  kind = "reply"
	kindAlive  kind = "alive"
)

var limits = map[kind]int{
	kindData: maxChunk, kindCancel: 0, kindAlive: 0,
	kindSetup: maxMessage, kindParcel: maxMessage, kindProbe: maxMessage, kindReply: maxMessage,
}

type frame struct {
	kind kind
	body []byte
}

func (f frame) bytes() []byte {
	return append(append(fmt.Appendf(nil, "%s %d\n", f.kind, len(f.body)), f.body...), '\n')
}

// garbled describes text in the place of a frame.
func garbled(text string) error {
	if strings.Contains(text, greeting) {
		return errors.New("the launcher started more than one worker")
	}
	return fmt.Errorf("unexpected %.200q among the messages", text)
}

// readFrame returns io.EOF if the input ends, even within a frame.
func readFrame(r *bufio.Reader) (frame, error) {
	line, err := r.ReadSlice('\n')
	if err == nil && len(line) == 1 {
		line, err = r.ReadSlice('\n') // A second greeting starts with an empty line.
	}
	if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
		return frame{}, err
	}
	header := strings.TrimSuffix(string(line), "\n")
	name, number, _ := strings.Cut(header, " ")
	limit, known := limits[kind(name)]
	size, notNumber := strconv.ParseUint(number, 10, 63)
	switch {
	case err != nil || !known || notNumber != nil:
		return frame{}, garbled(header)
	case size > uint64(limit):
		return frame{}, tooLarge(kind(name), size)
	}
	// The buffer grows with what arrives, not with what was announced.
	body := bytes.NewBuffer(make([]byte, 0, min(size, maxChunk)+bytes.MinRead+1))
	if _, err := io.CopyN(body, r, int64(size)+1); err != nil {
		return frame{}, err
	}
	if body.Bytes()[size] != '\n' {
		return frame{}, fmt.Errorf("a %s message was changed on its way", name)
	}
	return frame{kind(name), body.Bytes()[:size]}, nil
}

func tooLarge(k kind, size uint64) error {
	return fmt.Errorf("a %s message of %d bytes is over the limit of %d", k, size, limits[k])
}

func encode(k kind, m any) (frame, error) {
	body, err := json.Marshal(m)
	if len(body) > limits[k] {
		err = tooLarge(k, uint64(len(body)))
	}
	return frame{k, body}, err
}

// decode reads and checks a message. A field that is unknown here may be one that
// changes a verdict, so it is an error.
func decode[M interface{ Check() error }](f frame) (M, error) {
	var m M
	decoder := json.NewDecoder(bytes.NewReader(f.body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&m)
	if err == nil {
		err = m.Check()
	}
	if err != nil {
		return m, fmt.Errorf("read %s message: %w", f.kind, err)
	}
	return m, nil
}

// An outbox writes frames whole and in order. Only its own goroutine can get stuck
// on a link that hangs.
type outbox chan frame

// openOutbox writes to w until ctx ends, and reports a failure to broken.
func openOutbox(ctx context.Context, w io.Writer, broken func(error)) outbox {
	o := make(outbox)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case f := <-o:
				if _, err := w.Write(f.bytes()); err != nil {
					broken(err)
				}
			}
		}
	}()
	return o
}

func (o outbox) send(ctx context.Context, f frame) error {
	select {
	case o <- f:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// data returns a writer that sends frames of data.
func (o outbox) data(ctx context.Context) io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		for chunk := range slices.Chunk(p, maxChunk) {
			if err := o.send(ctx, frame{kindData, slices.Clone(chunk)}); err != nil {
				return 0, err
			}
		}
		return len(p), nil
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
