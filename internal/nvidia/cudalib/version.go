package cudalib

import "fmt"

// Version is a release of the toolkit. Minor is -1 if it is not known.
type Version struct{ Major, Minor int }

func (v Version) String() string {
	if v.Minor < 0 {
		return fmt.Sprint(v.Major)
	}
	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
}

// Target is what a library has to work with. A field that is zero asks for nothing.
type Target struct {
	Arch   int // 90 for compute capability 9.0
	Driver int // the newest major version of CUDA that the driver supports
	// Go asks for a compiler of kernels written in Go. Their panics need __builtin_LINE.
	Go bool
}

// What each release supports, as its nvrtcGetSupportedArchs lists it.
var (
	oldestArch   = map[int]int{12: 50, 13: 75} // by major version
	firstRelease = map[int]Version{88: {13, 0}, 100: {12, 8}, 101: {12, 8}, 103: {12, 9}, 110: {13, 0}, 120: {12, 8}, 121: {12, 9}}
	oldestDriver = map[int]int{12: 525, 13: 580} // by major version
	firstForGo   = Version{12, 9}
)

func (v Version) before(w Version) bool {
	return v.Major < w.Major || v.Major == w.Major && v.Minor >= 0 && v.Minor < w.Minor
}

// Serves returns the reason why a release cannot serve t, or nil. What is not
// known, such as an architecture newer than this table, is left for the library to refuse.
func (v Version) Serves(t Target) error {
	switch first := firstRelease[t.Arch]; {
	case t.Arch != 0 && t.Arch < oldestArch[v.Major]:
		return fmt.Errorf("CUDA %v no longer supports compute capability %d.%d", v, t.Arch/10, t.Arch%10)
	case v.before(first):
		return fmt.Errorf("CUDA %v does not know compute capability %d.%d, which needs %v", v, t.Arch/10, t.Arch%10, first)
	case t.Go && v.before(firstForGo):
		return fmt.Errorf("CUDA %v cannot compile kernels written in Go, which need %v", v, firstForGo)
	case t.Driver != 0 && t.Driver < v.Major:
		return fmt.Errorf("CUDA %v needs driver %d or later, and this one supports only CUDA %d", v, oldestDriver[v.Major], t.Driver)
	}
	return nil
}
