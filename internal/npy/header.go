package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	magic     = "\x93NUMPY"
	maxHeader = 1 << 16 // bytes; the header of a plain array takes about a hundred
	maxDims   = 64      // NumPy's own limit
	alignment = 64      // of the first element in the file
)

// A header is the Python dictionary at the start of a file.
type header struct {
	order   byte   // '<', '>', or '|' or '=' for the host's
	code    string // such as "f4"
	fortran bool
	shape   []int
}

// encode returns all that precedes the elements, in format 1.0.
func (h header) encode() []byte {
	dims := make([]string, len(h.shape))
	for i, n := range h.shape {
		dims[i] = strconv.Itoa(n)
	}
	tuple := strings.Join(dims, ", ")
	if len(dims) == 1 {
		tuple += ","
	}
	dict := fmt.Sprintf("{'descr': '%c%s', 'fortran_order': False, 'shape': (%s), }", h.order, h.code, tuple)
	used := len(magic) + 4 + len(dict) + 1
	dict += strings.Repeat(" ", -used&(alignment-1)) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(dict))), dict...)
}

var errShortHeader = errors.New("the file ends inside its header; copy or save it again")

// readHeader returns the header and the offset of the first element.
func readHeader(r io.Reader) (header, int64, error) {
	lead := make([]byte, len(magic)+2)
	_, err := io.ReadFull(r, lead)
	switch {
	case strings.HasPrefix(string(lead), "PK"):
		return header{}, 0, errors.New("this is a .npz archive; unzip it, or save each array with numpy.save")
	case !strings.HasPrefix(string(lead), magic):
		return header{}, 0, errors.New("this is not a .npy file; write one with numpy.save")
	case err != nil:
		return header{}, 0, errShortHeader
	}
	var length [4]byte
	width := 4
	switch major, minor := lead[len(magic)], lead[len(magic)+1]; major {
	case 1:
		width = 2
	case 2, 3:
	default:
		return header{}, 0, fmt.Errorf("the file has .npy format %d.%d, and only 1.0 to 3.0 are known; save it with numpy.save", major, minor)
	}
	if _, err := io.ReadFull(r, length[:width]); err != nil {
		return header{}, 0, errShortHeader
	}
	n := binary.LittleEndian.Uint32(length[:])
	if n > maxHeader {
		return header{}, 0, fmt.Errorf("the header is damaged: it claims %d bytes, and the limit is %d", n, maxHeader)
	}
	dict := make([]byte, n)
	if _, err := io.ReadFull(r, dict); err != nil {
		return header{}, 0, errShortHeader
	}
	h, err := parseHeader(string(dict))
	return h, int64(len(lead) + width + len(dict)), err
}

// parseHeader takes keys in any order, with either kind of quote and any
// spacing, as writers other than NumPy produce them.
func parseHeader(dict string) (header, error) {
	value := func(key, pattern string) []string {
		return regexp.MustCompile(`['"]` + key + `['"]\s*:\s*` + pattern).FindStringSubmatch(dict)
	}
	if value("descr", `\[`) != nil {
		return header{}, errors.New("the file holds a structured array; save one field a file")
	}
	descr := value("descr", `['"]([<>|=]?)([^'"]+)['"]`)
	fortran := value("fortran_order", `(True|False)`)
	shape := value("shape", `\(([^)]*)\)`)
	if descr == nil || fortran == nil || shape == nil {
		return header{}, fmt.Errorf("the header is damaged: %.120q lacks a valid descr, fortran_order or shape", strings.TrimSpace(dict))
	}
	h := header{order: (descr[1] + "=")[0], code: descr[2], fortran: fortran[1] == "True"}
	for dim := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(strings.TrimSuffix(dim, "L")) // Python 2 marked long integers.
		if err != nil || n < 0 || len(h.shape) == maxDims {
			return header{}, fmt.Errorf("the header is damaged: (%.120s) is not a shape", shape[1])
		}
		h.shape = append(h.shape, n)
	}
	return h, nil
}

// byteCount returns the size of an array, and false if there can be no such array.
func byteCount(shape []int, width int) (int64, bool) {
	n := int64(width)
	for _, d := range shape {
		if d < 0 || d > 0 && n > math.MaxInt64/int64(d) {
			return 0, false
		}
		n *= int64(d)
	}
	return n, true
}
