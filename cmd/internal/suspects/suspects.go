// Package suspects ranks the commits of a range before any of them is probed.
//
// The result is a prior for package bisect: a weight for each suspect, where any other
// commit weighs 1. Together the suspects never add more than three times the number of
// commits. A quarter of all weight thus stays uniform, and a search that is sent the
// wrong way loses about two probes. Where no clue tells commits apart there are no
// suspects, and the search halves the range as if this package did not exist.
//
// [Guess] works out what can be suspected unasked: from the failure's lines, the files
// that the check read, and earlier sessions. A session stores that. [Rank] adds what the
// user said with --suspect and --path.
package suspects

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/git-culprit/git-culprit/state"
	"github.com/git-culprit/git-culprit/worktree/git"
)

const (
	// boost is the weight that suspects add, for each commit of the range.
	boost = 3
	// strongShare is the part of that weight which the stronger of two clues gets.
	strongShare = 0.75

	// A guess keeps at most maxSuspects, none below leastWeight, and the reasons of
	// the first maxExplained. A session is saved after each probe, so it must be small.
	maxSuspects  = 1000
	leastWeight  = 1.25
	maxExplained = 50
)

// A Scope is the commits that a search looks at.
type Scope struct {
	// Range hides nothing if the search has no good end.
	Range git.Range
	// Count is how many commits the range has.
	Count int
}

// A Failure is a failing test's name, if it has one, and what the check said about it.
// The rest of the output would only drown that.
type Failure struct {
	Test  string
	Lines []string
}

// Clues are what is known of a failure before the search for it.
type Clues struct {
	Failures []Failure
	// Read lists the tracked files that the check read on the bad end.
	Read []string
	// Seconds is how long that run took. A slower check is worth more ranking.
	Seconds float64
	// Earlier holds the sessions that searched with the same check, newest first.
	Earlier []Earlier
}

// Guess ranks the commits by the clues. It reads commits and trees that the repository
// has, and fetches nothing.
func Guess(ctx context.Context, repo *git.Repo, scope Scope, clues Clues) (state.Guess, error) {
	guess, err := fromFailure(ctx, repo, scope, clues)
	if err != nil {
		return state.Guess{}, err
	}
	if remembered, from := fromEarlier(ctx, repo, scope, clues.Earlier, guess.Suspects); len(remembered) > 0 {
		guess.MayBeMended = from.Tip != scope.Range.Tips[0]
		guess.From = slices.Insert(guess.From, 0, state.EarlierSession)
		guess.Suspects = blend(remembered, guess.Suspects)
	}
	guess.Suspects = trim(guess.Suspects)
	if len(guess.Suspects) == 0 {
		guess.From = nil
	}
	return guess, ctx.Err()
}

// Hints are the commits of the range that the user points at.
type Hints struct {
	// Named are those of --suspect, and Touching those that change a --path.
	Named, Touching []string
}

// Rank returns the prior for a range of count commits, likeliest first.
func Rank(count int, guessed []state.Suspect, hints Hints) []state.Suspect {
	touching := single(count, hints.Touching, guessed, "touches a --path")
	named := single(count, hints.Named, guessed, "named by --suspect")
	return likeliestFirst(blend(named, blend(touching, guessed)))
}

// single makes suspects of the commits that one clue singles out. They share its weight
// as the weaker clues rank them. A clue that fits nearly all commits singles out none.
func single(count int, commits []string, weaker []state.Suspect, reason string) []state.Suspect {
	if !tellsApart(len(commits), count) {
		return nil
	}
	ranked := map[string]float64{}
	for _, s := range weaker {
		ranked[s.Commit] = s.Weight
	}
	var total float64
	for _, commit := range commits {
		total += cmp.Or(ranked[commit], 1)
	}
	reasons := []string{reason}
	suspects := make([]state.Suspect, len(commits))
	for i, commit := range commits {
		share := cmp.Or(ranked[commit], 1) / total
		suspects[i] = state.Suspect{Commit: commit, Weight: 1 + boost*float64(count)*share, Reasons: reasons}
	}
	return suspects
}

// tellsApart reports whether it is worth knowing that a clue fits so many of all commits.
func tellsApart(fitting, all int) bool { return fitting > 0 && 4*fitting <= 3*all }

// blend shares the weight between the suspects of two clues, if both have some.
func blend(strong, weak []state.Suspect) []state.Suspect {
	if len(strong) == 0 || len(weak) == 0 {
		return slices.Concat(strong, weak)
	}
	var blended []state.Suspect
	place := map[string]int{}
	add := func(suspects []state.Suspect, share float64) {
		for _, s := range suspects {
			i, known := place[s.Commit]
			if !known {
				i = len(blended)
				place[s.Commit] = i
				blended = append(blended, state.Suspect{Commit: s.Commit, Weight: 1})
			}
			blended[i].Weight += share * (s.Weight - 1)
			blended[i].Reasons = append(blended[i].Reasons, s.Reasons...)
		}
	}
	add(strong, strongShare)
	add(weak, 1-strongShare)
	return blended
}

func likeliestFirst(suspects []state.Suspect) []state.Suspect {
	slices.SortStableFunc(suspects, func(a, b state.Suspect) int { return cmp.Compare(b.Weight, a.Weight) })
	return suspects
}

// trim makes a list fit for storing. Weights only shrink.
func trim(suspects []state.Suspect) []state.Suspect {
	suspects = slices.DeleteFunc(suspects, func(s state.Suspect) bool { return s.Weight < leastWeight })
	suspects = likeliestFirst(suspects)[:min(len(suspects), maxSuspects)]
	for i := range suspects {
		suspects[i].Weight = math.Floor(100*suspects[i].Weight) / 100
		if i >= maxExplained {
			suspects[i].Reasons = nil
		}
	}
	return suspects
}
