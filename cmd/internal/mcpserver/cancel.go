package mcpserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// A connection carries the lines between the client and the library, and drops the reply
// to a request that the client has cancelled. The protocol forbids such a reply, and the
// library sends one all the same.
type connection struct {
	in *bufio.Reader
	// unread is the rest of the line that the library is reading.
	unread []byte
	out    io.Writer
	// broke is told once nobody is listening any more.
	broke func(error)

	mu sync.Mutex
	// cancelled has an entry for each request that awaits its reply.
	cancelled map[string]bool
}

// An envelope is as much of a message as says which request it is about.
type envelope struct {
	ID     mcp.RequestId `json:"id"`
	Method string        `json:"method"`
	Params struct {
		RequestID mcp.RequestId `json:"requestId"`
	} `json:"params"`
}

func (c *connection) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		line, err := c.in.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		c.receive(line)
		c.unread = line
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

func (c *connection) receive(line []byte) {
	var message envelope
	if json.Unmarshal(line, &message) != nil || message.Method == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !message.ID.IsNil() {
		c.cancelled[message.ID.String()] = false
	} else if message.Method == string(mcp.MethodNotificationCancelled) {
		id := message.Params.RequestID.String()
		if _, awaited := c.cancelled[id]; awaited {
			c.cancelled[id] = true
		}
	}
}

// Write takes one whole message, which is how the library writes them.
func (c *connection) Write(line []byte) (int, error) {
	var message envelope
	isReply := json.Unmarshal(line, &message) == nil && message.Method == ""
	if isReply && c.settle(message.ID.String()) {
		return len(line), nil
	}
	n, err := c.out.Write(line)
	if err != nil {
		c.broke(fmt.Errorf("write to the client: %w", err))
	}
	return n, err
}

// settle forgets a request, and reports whether it was cancelled.
func (c *connection) settle(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	cancelled := c.cancelled[id]
	delete(c.cancelled, id)
	return cancelled
}
