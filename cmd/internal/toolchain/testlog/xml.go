package testlog

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const (
	// maxText is how much is read of one text or value. Package xml holds each in memory.
	maxText = 1 << 20
	// escapeStandIn takes the place of the character that starts a colour, which XML forbids.
	escapeStandIn = "\ue01b"
)

var (
	declaredEncoding = regexp.MustCompile(`^\s*<\?xml[^>]*encoding=["']([^"']+)`)
	reference        = regexp.MustCompile(`^#(?:(\d+)|[xX]([[:xdigit:]]+));`)
)

// readableXML returns a document as UTF-8, without the control characters that XML forbids
// and that tests print all the same, and with very long texts cut short.
func readableXML(file io.Reader) (io.Reader, error) {
	in := bufio.NewReader(file)
	head, _ := in.Peek(200) // A shorter file is all there.
	var declared transform.Transformer = transform.Nop
	if match := declaredEncoding.FindSubmatch(head); match != nil && !bytes.HasPrefix(bytes.ToLower(match[1]), []byte("utf")) {
		encoding, err := htmlindex.Get(string(match[1]))
		if err != nil {
			return nil, fmt.Errorf("unknown encoding %q", match[1])
		}
		declared = encoding.NewDecoder()
	}
	decoded := transform.NewReader(in, unicode.BOMOverride(declared))
	return transform.NewReader(&xmlFilter{in: bufio.NewReader(decoded), end: "<"}, runes.ReplaceIllFormed()), nil
}

// An xmlFilter follows a document just far enough to know where its texts end.
type xmlFilter struct {
	in  *bufio.Reader
	out bytes.Buffer
	// end closes what is being read: "<" a text, ">" a tag, a quote a value, or a section's mark.
	end         string
	length      int
	inReference bool
}

func (f *xmlFilter) Read(p []byte) (int, error) {
	for f.out.Len() < len(p) {
		c, err := f.in.ReadByte()
		if err != nil && f.out.Len() == 0 {
			return 0, err
		} else if err != nil {
			break
		}
		f.take(c)
	}
	return f.out.Read(p)
}

func (f *xmlFilter) take(c byte) {
	isSection := len(f.end) > 1
	switch {
	case c == f.end[0] && f.skip(f.end[1:]):
		f.out.WriteString(f.end)
		f.leave()
	case f.end == ">" && (c == '"' || c == '\''):
		f.out.WriteByte(c)
		f.end = string(c)
	case f.length > maxText && !f.inReference:
	case c == '&' && !isSection && f.dropControlReference():
	case isControl(rune(c)):
		f.writeControl(rune(c))
	default:
		f.out.WriteByte(c)
		f.length++
		f.inReference = !isSection && (c == '&' || f.inReference && c != ';')
	}
}

// leave goes on after the end of a part.
func (f *xmlFilter) leave() {
	f.length = 0
	switch {
	case f.end == "<" && f.skip("![CDATA["):
		f.out.WriteString("![CDATA[")
		f.end = "]]>"
	case f.end == "<" && f.skip("!--"):
		f.out.WriteString("!--")
		f.end = "-->"
	case f.end == "<" || f.end == `"` || f.end == "'":
		f.end = ">"
	default:
		f.end = "<"
	}
}

// skip reads past a text if that comes next.
func (f *xmlFilter) skip(text string) bool {
	if next, _ := f.in.Peek(len(text)); string(next) != text {
		return false
	}
	_, _ = f.in.Discard(len(text)) // It has been peeked at.
	return true
}

func (f *xmlFilter) dropControlReference() bool {
	next, _ := f.in.Peek(len("#x0000001b;"))
	match := reference.FindSubmatch(next)
	if match == nil {
		return false
	}
	code, err := strconv.ParseInt(string(match[1]), 10, 32)
	if err != nil {
		code, _ = strconv.ParseInt(string(match[2]), 16, 32) // It is one of the two.
	}
	if !isControl(rune(code)) {
		return false
	}
	f.writeControl(rune(code))
	return f.skip(string(match[0]))
}

func (f *xmlFilter) writeControl(r rune) {
	if r == '\x1b' {
		f.out.WriteString(escapeStandIn)
		f.length += len(escapeStandIn)
	}
}

func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
