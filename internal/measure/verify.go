package measure

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"sync"
	"unsafe"
)

// Default tolerances leave room for a different order of summing.
const (
	tolerance32 = 1e-4
	tolerance64 = 1e-10
)

// verifier checks the output of cases against what is expected, or else against
// that of the first case to pass.
type verifier struct {
	reference []numbers
	source    string // the case that gave it
	checked   int    // cases that were compared with something and agreed
}

// check poisons c's outputs, has call run the case, and judges them. If they are
// wrong, they get back what they held before.
func (v *verifier) check(c *Case, expect []numbers, call func() error) (err error) {
	if len(c.Outputs) == 0 {
		return call()
	}
	before, passed := make(snapshots), false
	defer func() { before.close(!passed) }()
	if err := before.take(c.Outputs); err != nil {
		return err
	}
	got, err := poisoned(c.Outputs, 0xA5, call)
	if err != nil {
		return err
	}

	want, source := expect, "the expected value is"
	if want == nil {
		want, source = v.reference, fmt.Sprintf("%q gives", v.source)
	}
	compared := want != nil
	if !compared {
		want, source = got, "with other contents beforehand it is"
	}
	if err := agree(c, got, want, source); err != nil {
		return err
	}
	// No integer is safe from being the right answer, so those get a second poison.
	if hasIntegers(got) {
		if got, err = poisoned(c.Outputs, 0x5A, call); err != nil {
			return err
		}
		if err := agree(c, got, want, source); err != nil {
			return err
		}
	}
	if compared {
		v.checked++
	}
	if v.reference == nil {
		v.reference, v.source = want, c.Name
	}
	passed = true
	return nil
}

// poisoned fills outputs with NaN, or integers with a byte, and returns what call leaves there.
func poisoned(outputs []Data, integerByte byte, call func() error) ([]numbers, error) {
	for _, d := range outputs {
		poison := integerByte
		if isFloat(d.Elem) {
			poison = 0xFF
		}
		if err := d.fill(poison); err != nil {
			return nil, err
		}
	}
	if err := call(); err != nil {
		return nil, err
	}
	return readAll(outputs)
}

func readAll(data []Data) (all []numbers, err error) {
	for _, d := range data {
		n, err := d.read()
		if err != nil {
			return nil, err
		}
		all = append(all, n)
	}
	return all, nil
}

func agree(c *Case, got, want []numbers, source string) error {
	for i := range got {
		if why := differ(got[i], want[i], c.Tolerance, source); why != "" {
			which := ""
			if len(got) > 1 {
				which = fmt.Sprintf(" (number %d)", i+1)
			}
			return &wrongOutput{c.Name, which + ": " + why}
		}
	}
	return nil
}

type wrongOutput struct{ name, why string }

func (w *wrongOutput) Error() string { return fmt.Sprintf("%q gives a wrong output%s", w.name, w.why) }

// differ says how got differs from want, or nothing if it does not. An element
// may be off by the tolerance times the sum of its own size and the mean size,
// so that one near zero is not held to digits that cancelled.
func differ(got, want numbers, tolerance *float64, source string) string {
	const unwritten = "If the case reads its output as well as writing it, add Restore or Setup"
	n := got.len()
	if n != want.len() {
		return fmt.Sprintf("it has %d elements, not %d", n, want.len())
	}
	tol := tolerance64
	switch {
	case tolerance != nil:
		tol = *tolerance
	case got.elem.Kind() == reflect.Float32 || want.elem.Kind() == reflect.Float32:
		tol = tolerance32
	case !isFloat(got.elem) && !isFloat(want.elem):
		tol = 0
	}
	exact := tol == 0 && !isFloat(got.elem) && !isFloat(want.elem)
	gotAt, wantAt := got.reader(), want.reader()
	mean := sync.OnceValue(func() (mean float64) { // not needed if all are equal
		share := 1 / float64(n)
		for i := range n {
			if size := math.Abs(wantAt(i)); size <= math.MaxFloat64 {
				mean += size * share
			}
		}
		return mean
	})
	wrong, first := 0, 0
	for i := range n {
		g, w := gotAt(i), wantAt(i)
		same := g == w || !math.IsInf(w, 0) && math.Abs(g-w) <= tol*(math.Abs(w)+mean())
		if same && exact && math.Abs(w) >= 1<<53 { // beyond float64's whole numbers
			same = got.text(i) == want.text(i)
		}
		if !same {
			if wrong++; wrong == 1 {
				first = i
			}
		}
	}
	switch {
	case wrong == 0:
		return ""
	case math.IsNaN(gotAt(first)):
		return fmt.Sprintf("element %d is NaN, as it is when nothing writes it (%d of %d are wrong). %s", first, wrong, n, unwritten)
	case exact:
		return fmt.Sprintf("element %d is %s, but %s %s (%d of %d differ). %s", first, got.text(first), source, want.text(first), wrong, n, unwritten)
	}
	return fmt.Sprintf("element %d is %s, but %s %s (%d of %d differ by more than the Tolerance of %g)",
		first, got.text(first), source, want.text(first), wrong, n, tol)
}

// numbers is a copy of some Data.
type numbers struct {
	elem reflect.Type
	raw  []byte
}

func (n numbers) len() int { return len(n.raw) / int(n.elem.Size()) }

func (n numbers) slice() reflect.Value {
	return reflect.SliceAt(n.elem, unsafe.Pointer(unsafe.SliceData(n.raw)), n.len())
}

// reader returns a function that gives an element.
func (n numbers) reader() func(i int) float64 {
	s, zero := n.slice(), reflect.Zero(n.elem)
	switch floats, common := s.Interface().([]float32); {
	case common:
		return func(i int) float64 { return float64(floats[i]) }
	case zero.CanInt():
		return func(i int) float64 { return float64(s.Index(i).Int()) }
	case zero.CanUint():
		return func(i int) float64 { return float64(s.Index(i).Uint()) }
	}
	return func(i int) float64 { return s.Index(i).Float() }
}

func (n numbers) text(i int) string {
	switch v := n.slice().Index(i); {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	default:
		return strconv.FormatFloat(v.Float(), 'g', -1, n.elem.Bits())
	}
}

func isFloat(t reflect.Type) bool { return t.Kind() == reflect.Float32 || t.Kind() == reflect.Float64 }

func hasIntegers(all []numbers) bool {
	for _, n := range all {
		if !isFloat(n.elem) {
			return true
		}
	}
	return false
}
