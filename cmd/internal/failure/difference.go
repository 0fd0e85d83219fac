package failure

// Difference returns the lines that only the first output has, and those that only the second
// has, each in its order. Times, paths and addresses make no difference. If both have the
// same lines, it returns them from where their order differs.
func Difference(before, after []string) (gone, came []string) {
	for len(before) > 0 && len(after) > 0 && steady(before[0]) == steady(after[0]) {
		before, after = before[1:], after[1:]
	}
	gone, came = onlyIn(before, after), onlyIn(after, before)
	if len(gone)+len(came) == 0 {
		return before, after
	}
	return gone, came
}

func onlyIn(lines, others []string) []string {
	left := map[string]int{}
	for _, line := range others {
		left[steady(line)]++
	}
	var only []string
	for _, line := range lines {
		key := steady(line)
		left[key]--
		if left[key] < 0 {
			only = append(only, line)
		}
	}
	return only
}

func steady(line string) string {
	return string(appendSteady(nil, warningPlace.ReplaceAllString(line, "$1$2")))
}
