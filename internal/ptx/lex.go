package ptx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// lexer splits text into words, strings and single punctuation marks. After the
// first error it yields only the empty token, which ends every loop of the parser.
type lexer struct {
	text string
	pos  int    // just past tok
	tok  string // the current token
	err  error
}

func (l *lexer) failf(format string, args ...any) {
	if l.err == nil {
		line := 1 + strings.Count(l.text[:l.pos], "\n")
		l.err = fmt.Errorf("PTX line %d: %s", line, fmt.Sprintf(format, args...))
	}
	l.tok, l.pos = "", len(l.text)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c == '%' || c == '.' || c >= 0x80
}

// next returns the current token and moves to the following one.
func (l *lexer) next() string {
	tok := l.tok
	l.skipSpace()
	start := l.pos
	switch {
	case l.pos == len(l.text):
	case l.text[l.pos] == '"':
		l.scanString()
	case isWord(l.text[l.pos]):
		l.scanWord()
	default:
		l.pos++
	}
	if l.err == nil {
		l.tok = l.text[start:l.pos]
	}
	return tok
}

func (l *lexer) skipSpace() {
	for l.pos < len(l.text) {
		switch rest := l.text[l.pos:]; {
		case rest[0] <= ' ':
			l.pos++
		case strings.HasPrefix(rest, "//"):
			l.skipPast("\n")
		case strings.HasPrefix(rest, "/*"):
			l.pos += 2
			l.skipPast("*/")
		default:
			return
		}
	}
}

// skipPast moves beyond the next occurrence of end, or to the end of the text.
func (l *lexer) skipPast(end string) {
	_, rest, _ := strings.Cut(l.text[l.pos:], end)
	l.pos = len(l.text) - len(rest)
}

func (l *lexer) scanString() {
	for l.pos++; l.pos < len(l.text); l.pos++ {
		switch l.text[l.pos] {
		case '\\':
			l.pos++
		case '"':
			l.pos++
			return
		}
	}
	l.pos = len(l.text)
	l.failf("a string is not closed")
}

func (l *lexer) scanWord() {
	start := l.pos
	for l.pos++; l.pos < len(l.text); l.pos++ {
		switch c := l.text[l.pos]; {
		case c == '.' && l.text[start] == '.', c == '%':
			return // ".reg.b32" is two words
		case isWord(c):
		case strings.HasPrefix(l.text[l.pos:], "::"):
			l.pos++
		case (c == '-' || c == '+') && isDecimalExponent(l.text[start:l.pos]):
		default:
			return
		}
	}
}

// isDecimalExponent reports whether s is a number such as "1.5e" that awaits its exponent.
func isDecimalExponent(s string) bool {
	return isDigit(s[0]) && s[len(s)-1]|0x20 == 'e' && strings.Trim(s[:len(s)-1], "0123456789.") == ""
}

func (l *lexer) accept(tok string) bool {
	if l.tok != tok {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(tok string) {
	if !l.accept(tok) {
		l.failf("expected %q, found %.40q", tok, l.tok)
	}
}

// until reports whether there is more before the given token, which it consumes.
func (l *lexer) until(tok string) bool {
	if l.tok == "" {
		l.failf("expected %q before the end", tok)
		return false
	}
	return !l.accept(tok)
}

func (l *lexer) skipStatement() {
	for l.until(";") {
		l.next()
	}
}

func (l *lexer) atDirective() bool { return strings.HasPrefix(l.tok, ".") }

func (l *lexer) atNumber() bool { return l.tok != "" && isDigit(l.tok[0]) }

func (l *lexer) name() string {
	if l.tok == "" || !isWord(l.tok[0]) || l.atDirective() || l.atNumber() {
		l.failf("expected a name, found %.40q", l.tok)
	}
	return l.next()
}

// number reads a literal with an optional minus sign.
func (l *lexer) number() Operand {
	negative := l.accept("-")
	o, err := parseNumber(l.tok)
	if err != nil {
		l.failf("expected a number, found %.40q", l.tok)
	}
	l.next()
	switch {
	case !negative:
	case o.Kind == Int:
		o.Bits = -o.Bits
	case o.Kind == Float32:
		o.Bits ^= 1 << 31
	default:
		o.Bits ^= 1 << 63
	}
	return o
}

func parseNumber(s string) (o Operand, err error) {
	switch prefix := strings.ToLower(s[:min(2, len(s))]); {
	case prefix == "0f":
		o.Kind = Float32
		o.Bits, err = strconv.ParseUint(s[2:], 16, 32)
	case prefix == "0d":
		o.Kind = Float64
		o.Bits, err = strconv.ParseUint(s[2:], 16, 64)
	case prefix != "0x" && strings.ContainsAny(s, ".eE"):
		var f float64
		f, err = strconv.ParseFloat(s, 64)
		o.Kind, o.Bits = Float64, math.Float64bits(f)
	default:
		o.Kind = Int
		o.Bits, err = strconv.ParseUint(strings.TrimSuffix(s, "U"), 0, 64)
	}
	return o, err
}

// maxCount bounds lengths, alignments and sizes, so that their products cannot overflow.
const maxCount = 1 << 40

func (l *lexer) count() int64 {
	o := l.number()
	if o.Kind != Int || o.Bits > maxCount {
		l.failf("expected a count from 0 to %d", int64(maxCount))
		return 0
	}
	return int64(o.Bits)
}

// offset reads any "+8", "+-8" or "-8" that follow.
func (l *lexer) offset() (sum int64) {
	for l.accept("+") || l.tok == "-" {
		sum += int64(l.number().Bits)
	}
	return sum
}

// As returns the bits of a literal that is used as a value of type t.
func (o *Operand) As(t Type) uint64 {
	switch {
	case o.Kind == Float64 && t == "f32":
		return uint64(math.Float32bits(float32(math.Float64frombits(o.Bits))))
	case o.Kind == Float32 && t == "f64":
		return math.Float64bits(float64(math.Float32frombits(uint32(o.Bits))))
	}
	return o.Bits
}
