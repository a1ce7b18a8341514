package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/gpunb/toolkit/internal/result"
	"github.com/gpunb/toolkit/internal/result/store"
)

// Match is how a recording stands to an emulated result.
type Match struct {
	// Recording is nil if there is none of which any part applies.
	Recording result.Result
	// Loose is set for a recording that names only its kernels' sources, so that its sizes and shapes may be others.
	Loose bool
	// Note says why all or some of the result has no recorded figure.
	Note string
}

// Attach finds the recording in the current folder, and sets Beside in live and in each of its timings that it applies to.
func Attach(name string, live result.Result) Match {
	path := Path("", name)
	r, err := store.Load(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Match{Note: fmt.Sprintf("There is no GPU here, and no %s beside the notebook; \"gpunb record\" makes it on a machine with a GPU.", path)}
	case err != nil:
		return Match{Note: fmt.Sprintf("The recording is of no use: %v.", err)}
	case r.Head().Provenance.Emulated || !Wanted(r) || r.Kind() != live.Kind():
		return Match{Note: fmt.Sprintf("%s is not a GPU's %s.", path, live.Kind())}
	}
	knows := r.Head().Asked != nil || slices.ContainsFunc(r.Timings(), func(p result.Point) bool { return p.Asked != nil })
	if !knows {
		if change := sourceChange(r, live); change != "" {
			return Match{Note: fmt.Sprintf("%s, so %s does not describe this code.", change, path)}
		}
		return Match{Recording: r, Loose: true}
	}
	if len(live.Timings()) == 0 {
		change := difference(r.Head().Asked, live.Head().Asked)
		if change == "" && live.Head().EditedSince(r) {
			change = goChanged
		}
		if change != "" {
			return Match{Note: fmt.Sprintf("%s is of other work: %s.", path, change)}
		}
		live.Head().Beside = r
		return Match{Recording: r}
	}
	return attachTimings(r, live, path)
}

const goChanged = "the cell's Go has changed"

// doubt words why a timing that asks the same of the device may be of other work once the Go has been edited, or is empty.
// Other data can change a kernel's time, and other Go code the wall time. Only the prediction shows that.
func doubt(then, now *result.Timing) string {
	const furthest = 2
	if now.Forecast == nil {
		return goChanged
	}
	for _, m := range []result.Metric{then.Headline(), result.Wall} {
		if ratio := now.Series(m).Median.Value / then.Series(m).Median.Value; max(ratio, 1/ratio) > furthest {
			return goChanged + ", and the prediction is far from what was recorded"
		}
	}
	return ""
}

func attachTimings(r, live result.Result, path string) (m Match) {
	recorded, now := r.Timings(), live.Timings()
	changes := make([]string, len(now))
	for i, p := range now {
		j := slices.IndexFunc(recorded, func(then result.Point) bool { return then.Label() == p.Label() })
		if j < 0 {
			changes[i] = "it was not recorded"
			continue
		}
		if changes[i] = difference(recorded[j].Asked, p.Asked); changes[i] == "" && live.Head().EditedSince(r) {
			changes[i] = doubt(recorded[j].Timing, p.Timing)
		}
		if changes[i] == "" {
			p.Beside = recorded[j].Timing
		}
	}
	// A CPU case asks nothing of the device. Its size is taken to be that of its rivals, if any of those is unchanged.
	for i, p := range now {
		if p.Asked == nil && p.Beside != nil && !slices.ContainsFunc(now, func(q result.Point) bool {
			return q.Asked != nil && q.Beside != nil && slices.Equal(q.Settings, p.Settings)
		}) {
			p.Beside, changes[i] = nil, "its rivals have changed"
		}
	}
	if slices.Contains(changes, "") {
		m.Recording, live.Head().Beside = r, r
	}
	m.Note = lacking(path, now, changes)
	return m
}

// lacking says which points have no recorded figure, for the first few reasons.
func lacking(path string, points []result.Point, changes []string) string {
	const mostReasons = 3
	var sentences []string
	for i, change := range changes {
		if change == "" || slices.Index(changes, change) < i || len(sentences) == mostReasons {
			continue
		}
		who := cmp.Or(points[i].Label(), "this")
		if others := len(slices.DeleteFunc(slices.Clone(changes), func(c string) bool { return c != change })) - 1; others > 0 {
			who += fmt.Sprintf(" and %d more", others)
		}
		if sentences == nil {
			sentences = append(sentences, fmt.Sprintf("%s has no figure for %s: %s.", path, who, change))
		} else {
			sentences = append(sentences, fmt.Sprintf("Nor for %s: %s.", who, change))
		}
	}
	return strings.Join(sentences, " ")
}

// quoted is the text in the name of a Map or a MapReduce, which its code's hash covers without the comments and spaces.
var quoted = regexp.MustCompile(`\(.*\) \(code `)

// difference words the first way in which two lists of requests differ, or is empty.
func difference(then, now []string) string {
	only := func(list, other []string) string {
		for _, s := range list {
			if !slices.ContainsFunc(other, func(o string) bool { return quoted.ReplaceAllString(o, "") == quoted.ReplaceAllString(s, "") }) {
				return s
			}
		}
		return ""
	}
	was, is := only(then, now), only(now, then)
	wasWhat, wasDetail, _ := strings.Cut(was, " (code ")
	isWhat, isDetail, _ := strings.Cut(is, " (code ")
	switch {
	case was == is:
		return ""
	case was == "":
		return "it also has " + isWhat
	case is == "":
		return "it lacks " + wasWhat
	case wasWhat != isWhat:
		return fmt.Sprintf("it has %s in place of %s", isWhat, wasWhat)
	case strings.Split(wasDetail, ",")[0] != strings.Split(isDetail, ",")[0]:
		return "the code or the options have changed in the source of " + isWhat
	}
	return "a size or a scalar, or which arrays are the same, has changed in " + isWhat
}

// sourceChange is difference for a loose recording.
func sourceChange(recorded, live result.Result) string {
	for _, s := range live.Head().Provenance.Sources {
		if !slices.Contains(recorded.Head().Provenance.Sources, s) {
			return fmt.Sprintf("The source of %s is not what was recorded", s.Kernel)
		}
	}
	points := recorded.Timings()
	for _, now := range live.Timings() {
		if !slices.ContainsFunc(points, func(then result.Point) bool { return then.Case == now.Case }) {
			return fmt.Sprintf("The case %q was not recorded", now.Case)
		}
	}
	return ""
}
