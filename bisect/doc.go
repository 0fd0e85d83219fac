// Package bisect decides which commits to probe and what the results mean. It
// knows nothing of git, processes, files or time: a [Graph] and a list of
// observations go in, and a [Plan] comes out. A plan depends on which
// observations there are, never on their order, so probes can run in parallel
// and a search can be picked up by another process.
//
// # The exact search
//
// The search works on chains. A chain is a path of parents from a bad commit
// down to a good one, on which each step weighs as much as the candidates that
// it brings in. The first chain is the mainline. Probes cut it into pieces of
// equal weight until a good step stands next to a bad one.
//
// If that bad step is a merge, each merged branch becomes a chain of its own and
// is searched alike. A branch whose fork point fails proves nothing as it is, so
// its commits are then probed merged onto the merge's good parent. If every
// parent passes, the same merged probes find the commit on each side that clash.
//
// A commit weighs 1, and a [Suspect] more, so cuts crowd around the suspects. A branch
// that holds much of the weight is probed before the mainline has led to it.
//
// The ends are taken on trust until the search lands next to one or its first
// verdicts all point at one.
//
// # The statistical searches
//
// A flaky and a metric search walk the same chains with a belief in place of a
// window. The steps that have verdicts cut a chain into cells whose commits the
// runs cannot tell apart, so the work grows with the probes and not with the
// history. A model weighs each cell, and no change at all: by a grid of failure
// rates, or by a regression of the values on shifts and a drifting machine. It also
// forecasts the next run, and the probe that teaches most for its cost is chosen.
// A merge that is believed enough is entered with the runs so far standing on
// either side of its branch. git-culprit-statistics(7) has the priors and limits.
//
// # Explaining
//
// [NewExplanation] is delta debugging on a culprit's files and then on its hunks.
// It halves for the last needed part while every probe gives a verdict, drops and
// keeps ever shorter stretches once some do not, and ends by trying the result
// without each hunk. Spare slots run what it is likeliest to ask for next.
//
// # The audit
//
// A strategy takes every run at its word, and states what its plan rests on. One audit
// then asks whether something other than the code decided those runs. It knows five
// such factors: leftovers, neighbours, the machine, the place and time. Each has a
// control, which is a probe that does not meet it, and a [Remedy].
//
// Say that commit 40 passed, and fails when the proof runs it again. The audit first
// runs it clean and alone, and then the old end. If they keep failing, the environment
// broke after the last pass, and the remedy is [Pause]. If three isolated runs of 40 pass,
// the odd run is compared with them: it had leftovers, so the remedy is [RunClean]. If
// the isolated runs disagree, only chance is left, and the remedy is [RunFlaky].
//
// A wrong end and skips that hide the answer get the same controls. So does a culprit:
// it must differ from its parent in controlled runs, which an exact search compares by
// their verdicts and a statistical one by a sequential test.
package bisect
