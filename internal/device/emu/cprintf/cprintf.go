// Package cprintf formats text as printf in a CUDA kernel does.
//
// That is C's printf with fewer conversions. One that the device lacks, such as
// %zu, %hhd or %.*f, is printed as it stands and takes no argument.
// Arguments carry no types: each conversion reads the next naturally aligned
// bytes of one buffer.
package cprintf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Piece is a run of plain text or one conversion.
type Piece struct {
	Text string // as written in the format
	Verb byte   // 0 for text
	// Size is how many bytes of argument the conversion reads.
	Size int
	// Flags, Width, Precision (with its dot) and Length are as written.
	Flags, Width, Precision, Length string
}

var conversion = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(\.\d*)?(h|ll|l)?([diouxXcpsfFeEgGaA%])`)

// Parse splits a format into pieces.
func Parse(format string) []Piece {
	var pieces []Piece
	for format != "" {
		at := conversion.FindStringIndex(format)
		if at == nil {
			return append(pieces, Piece{Text: format})
		}
		if at[0] > 0 {
			pieces = append(pieces, Piece{Text: format[:at[0]]})
		}
		m := conversion.FindStringSubmatch(format[at[0]:])
		p := Piece{Text: m[0], Flags: m[1], Width: m[2], Precision: m[3], Length: m[4], Verb: m[5][0], Size: 4}
		switch {
		case p.Verb == '%':
			p.Size = 0
		case strings.ContainsAny(m[5], "psfFeEgGaA"), strings.HasPrefix(p.Length, "l"):
			p.Size = 8
		}
		pieces, format = append(pieces, p), format[at[1]:]
	}
	return pieces
}

// Args gives access to the arguments of one call.
type Args interface {
	// Value returns 4 or 8 bytes of the argument buffer.
	Value(offset, size int) uint64
	// String returns the text at an address.
	String(addr uint64) string
}

// maxField bounds a width or precision.
const maxField = 1 << 16

// Append formats the pieces. It also returns the number of arguments read,
// which is what printf returns on the device.
func Append(out []byte, pieces []Piece, args Args) (_ []byte, count int) {
	offset := 0
	next := func(size int) uint64 {
		offset = (offset+size-1)/size*size + size
		count++
		return args.Value(offset-size, size)
	}
	field := func(s string) int {
		n, _ := strconv.Atoi(s) // 0 if empty, and the greatest int if too long
		if s == "*" {
			n = int(int32(next(4)))
		}
		return min(max(n, -maxField), maxField)
	}
	for _, p := range pieces {
		switch p.Verb {
		case 0:
			out = append(out, p.Text...)
		case '%':
			out = append(out, '%')
		default:
			s := spec{Piece: p, width: field(p.Width), precision: -1}
			if p.Precision != "" {
				s.precision = field(p.Precision[1:])
			}
			out = append(out, s.format(next(p.Size), args)...)
		}
	}
	return out, count
}

// spec is a conversion with its numbers known. A negative precision is none.
type spec struct {
	Piece
	width, precision int
}

func (s spec) has(flag string) bool { return strings.Contains(s.Flags, flag) }

func (s spec) format(v uint64, args Args) string {
	switch s.Verb {
	case 'c':
		return s.pad("", string([]byte{byte(v)}), false)
	case 's':
		text := "(null)"
		if v != 0 {
			text = args.String(v)
		}
		if s.precision >= 0 {
			text = text[:min(s.precision, len(text))]
		}
		return s.pad("", text, false)
	case 'p':
		if v == 0 {
			return s.pad("", "(nil)", false)
		}
		return s.pad("0x", strconv.FormatUint(v, 16), true)
	case 'd', 'i', 'o', 'u', 'x', 'X':
		return s.integer(v)
	}
	return s.float(math.Float64frombits(v))
}

// pad fills the field, with zeros after the prefix if the flags ask for that and zeros is set.
func (s spec) pad(prefix, body string, zeros bool) string {
	if s.Verb <= 'Z' {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	fill := max(max(s.width, -s.width)-len(prefix)-len(body), 0)
	switch {
	case s.has("-") || s.width < 0:
		return prefix + body + strings.Repeat(" ", fill)
	case s.has("0") && zeros:
		return prefix + strings.Repeat("0", fill) + body
	}
	return strings.Repeat(" ", fill) + prefix + body
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

func (s spec) integer(v uint64) string {
	spare := 64 - 8*s.Size
	if s.Length == "h" {
		spare = 64 - 16
	}
	prefix, base, signed := "", 10, int64(v<<spare)>>spare
	v = v << spare >> spare
	switch s.Verb {
	case 'd', 'i':
		prefix, v = s.sign(signed < 0), uint64(max(signed, -signed))
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.has("#") && v != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(v, base)
	if v == 0 && s.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(s.precision-len(digits), 0)) + digits
	if base == 8 && s.has("#") && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	return s.pad(prefix, digits, s.precision < 0)
}

func (s spec) float(x float64) string {
	sign, x := s.sign(math.Signbit(x)), math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return s.pad(sign, "inf", false)
	}
	verb, precision := s.Verb|0x20, s.precision
	if precision < 0 && verb != 'a' {
		precision = 6
	}
	var digits, exponent string
	switch verb {
	case 'a':
		sign += "0x"
		digits, exponent = hexadecimal(x, precision)
	case 'g':
		precision = max(precision, 1) - 1
		digits, exponent = decimal(x, 'e', precision)
		if e, _ := strconv.Atoi(exponent[1:]); -4 <= e && e <= precision {
			digits, exponent = decimal(x, 'f', precision-e)
		}
		if !s.has("#") && strings.Contains(digits, ".") {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
	default:
		digits, exponent = decimal(x, verb, precision)
	}
	if s.has("#") && !strings.Contains(digits, ".") {
		digits += "."
	}
	return s.pad(sign, digits+exponent, true)
}

func decimal(x float64, verb byte, precision int) (digits, exponent string) {
	text := strconv.FormatFloat(x, verb, precision, 64)
	digits, _, _ = strings.Cut(text, "e")
	return digits, text[len(digits):]
}

// hexadecimal follows glibc, which normalises neither a subnormal number nor a carry.
func hexadecimal(x float64, precision int) (digits, exponent string) {
	const places = 13
	b := math.Float64bits(x)
	mantissa, power := b&(1<<52-1), int(b>>52)-1023
	switch {
	case x == 0:
		power = 0
	case power == -1023:
		power++
	default:
		mantissa |= 1 << 52
	}
	if 0 <= precision && precision < places {
		drop := 4 * (places - precision)
		mantissa += 1<<(drop-1) - 1 + mantissa>>drop&1
	}
	text := fmt.Sprintf("%014x", mantissa)
	fraction := strings.TrimRight(text[1:], "0")
	if precision >= 0 {
		fraction = (text[1:] + strings.Repeat("0", precision))[:precision]
	}
	return strings.TrimSuffix(text[:1]+"."+fraction, "."), fmt.Sprintf("p%+d", power)
}
