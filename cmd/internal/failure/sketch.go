package failure

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"slices"

	"github.com/git-culprit/git-culprit/state"
)

// A sketch keeps the hashes of sampleSize lines from anywhere, and of the last tailSize.
const (
	sampleSize = 128
	tailSize   = 16
)

// A sketch holds a digest of the whole output, and the lowest hashes of its lines.
// Two outputs share about as large a part of those as of all their lines.
type sketch struct {
	digest hash.Hash
	sample []uint32 // sorted
	tail   []uint32
	line   []byte // the last piece of a line
	unsent []byte // for the digest, which is slow on short writes
}

func newSketch() *sketch { return &sketch{digest: sha256.New()} }

// add takes a line, or a piece of a long one.
func (s *sketch) add(piece string) {
	s.line = appendSteady(s.line[:0], piece)
	s.send(s.line)
	key := hashOf(s.line)
	s.keepInTail(key)
	if len(s.sample) == sampleSize && key >= s.sample[sampleSize-1] {
		return
	}
	if at, found := slices.BinarySearch(s.sample, key); !found {
		s.sample = slices.Insert(s.sample, at, key)
		s.sample = s.sample[:min(len(s.sample), sampleSize)]
	}
}

func (s *sketch) endLine() { s.unsent = append(s.unsent, '\n') }

func (s *sketch) keepInTail(key uint32) {
	if len(s.tail) == tailSize {
		s.tail = slices.Delete(s.tail, 0, 1)
	}
	s.tail = append(s.tail, key)
}

func (s *sketch) repeatLine() {
	s.keepInTail(s.tail[len(s.tail)-1])
	s.send(s.line)
	s.endLine()
}

func (s *sketch) send(p []byte) {
	s.unsent = append(s.unsent, p...)
	if len(s.unsent) >= maxLine {
		s.digest.Write(s.unsent)
		s.unsent = s.unsent[:0]
	}
}

func (s *sketch) stored() state.Sketch {
	s.digest.Write(s.unsent)
	return state.Sketch{Digest: hex.EncodeToString(s.digest.Sum(nil)[:12]), Sample: pack(s.sample), Tail: pack(s.tail)}
}

// hashOf is FNV-1a with a last mixing step, so that similar lines sort far apart.
// Sessions store its values.
func hashOf[T string | []byte](text T) uint32 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return uint32((h ^ h>>32) * 0x9e3779b97f4a7c15 >> 32)
}

func pack(keys []uint32) []byte {
	var packed []byte
	for _, key := range keys {
		packed = binary.BigEndian.AppendUint32(packed, key)
	}
	return packed
}

func unpack(packed []byte) []uint32 {
	var keys []uint32
	for ; len(packed) >= 4; packed = packed[4:] {
		keys = append(keys, binary.BigEndian.Uint32(packed))
	}
	return keys
}

// OutputDistance is 0 for two outputs that are the same without their times, paths
// into the worktree and addresses. Otherwise it is about the part of their lines that
// only one has, and above 0 even if they differ in one line of a million. It is 1 if
// either is nil.
func OutputDistance(a, b *state.Evidence) float64 {
	if a == nil || b == nil {
		return 1
	}
	if a.Sketch.Digest == b.Sketch.Digest {
		return 0
	}
	ours := unpack(a.Sketch.Sample)
	theirs := unpack(b.Sketch.Sample)
	either := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours, theirs))))
	either = either[:min(len(either), sampleSize)]
	unshared := 0
	for _, key := range either {
		if !slices.Contains(ours, key) || !slices.Contains(theirs, key) {
			unshared++
		}
	}
	const least = 0.5 / sampleSize
	return max(least, float64(unshared)/float64(max(len(either), 1)))
}

// Announces reports that a run has lines that announce a failure.
func Announces(e *state.Evidence) bool { return len(between(keysOf(e), alarm, alarm)) > 0 }

// AlarmsLacked returns the share of a run's lines that announce a failure which another run does not have.
func AlarmsLacked(e, other *state.Evidence) float64 {
	alarms := between(keysOf(e), alarm, alarm)
	return float64(len(without(alarms, setOf(other)))) / float64(max(1, len(alarms)))
}

// SampledLines counts the distinct lines of an output, up to the size of a sample.
func SampledLines(e *state.Evidence) int { return len(unpack(e.Sketch.Sample)) }

// OwnLines is [SampledLines] without those that build tools print on their way.
func OwnLines(e *state.Evidence) int { return min(SampledLines(e), len(keysOf(e))) }

// SharedEnd counts the last lines that two outputs have in common, up to 16.
func SharedEnd(a, b *state.Evidence) int {
	ours, theirs := unpack(a.Sketch.Tail), unpack(b.Sketch.Tail)
	n := 0
	for n < min(len(ours), len(theirs)) && ours[len(ours)-1-n] == theirs[len(theirs)-1-n] {
		n++
	}
	return n
}

// EndsInAll reports that an output ends in the whole of a short one. Either may be nil.
func EndsInAll(e, short *state.Evidence) bool {
	return e != nil && short != nil && SharedEnd(e, short) == len(unpack(short.Sketch.Tail))
}
