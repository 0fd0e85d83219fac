package worktree

import (
	"strings"
	"testing"
)

func TestScannerSeesMatchesAcrossWindows(t *testing.T) {
	for _, line := range []string{"hay\n", "h"} {
		for shift := -12; shift <= 12; shift += 3 {
			s, err := newScanner(Check{Match: `needle\nfound$`, Capture: `took (\d+)$`})
			if err != nil {
				t.Fatal(err)
			}
			hay := strings.Repeat(line, scanWindow/len(line))
			output := "took 1\n" + hay[:len(hay)-24+shift] + "needle\r\nfound\r\ntook 12345\n" + hay[:300_000]
			for ; output != ""; output = output[min(len(output), 4096):] {
				if _, _ = s.Write([]byte(output[:min(len(output), 4096)])); len(s.pending) > scanWindow {
					t.Fatalf("it holds %d bytes", len(s.pending))
				}
			}
			if s.finish(); !s.matched || s.captured != "12345" {
				t.Errorf("lines %q, shift %d: matched %v, captured %q", line, shift, s.matched, s.captured)
			}
		}
	}
}
