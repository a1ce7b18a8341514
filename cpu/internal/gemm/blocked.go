package gemm

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gpunb/toolkit/cpu/internal/fork"
	"github.com/gpunb/toolkit/cpu/internal/kernel"
)

// Blocked computes p on the given number of threads, by Goto's method.
//
// B is cut into blocks that fit the L2 cache. Each in turn is packed into
// panels one tile wide, which all threads share. A thread then copies a strip
// of A one tile high, which stays in its L1 cache, and sweeps it over the panels.
func (p Product) Blocked(tile *kernel.Tile, threads int) {
	s := newSchedule(p, tile, threads)
	buf := borrow(&blockPool, s.panels*tile.Cols*s.depth)
	defer blockPool.Put(buf)
	s.packed = *buf
	fork.Run(s.blocks*(s.panels+s.sweeps), threads, s.run)
}

// A schedule numbers the tasks of a product. For each block of B there are two
// stages: one task to pack each panel, and then the sweeps. A task waits for
// the stages before its own, which keeps the threads awake between stages.
// As tasks begin in order, those that it waits for are already running.
type schedule struct {
	Product
	tile *kernel.Tile

	depth, layers int // rows of B in a block, and blocks down B
	panels        int // panels in a block
	blocks        int
	span, spans   int // panels in one sweep, and sweeps across a block
	sweeps        int // sweeps in a block

	packed []float32
	ended  atomic.Int64 // tasks
}

// sweepsPerThread is the fewest sweeps that share a block out evenly.
const sweepsPerThread = 4

func newSchedule(p Product, tile *kernel.Tile, threads int) *schedule {
	s := &schedule{Product: p, tile: tile}
	s.depth, s.layers = split(p.K, tile.BlockRows)
	var across int
	s.panels, across = split(ceilDiv(p.N, tile.Cols), tile.BlockCols/tile.Cols)
	s.blocks = s.layers * across
	strips := ceilDiv(p.M, tile.Rows)
	s.span, s.spans = s.panels, 1
	if threads > 1 {
		s.span, s.spans = split(s.panels, ceilDiv(s.panels, ceilDiv(threads*sweepsPerThread, strips)))
	}
	s.sweeps = strips * s.spans
	return s
}

// A block is the rows [row, row+depth) and columns [col, end) of B.
type block struct{ row, depth, col, end int }

func (s *schedule) run(task int) {
	index, step := task/(s.panels+s.sweeps), task%(s.panels+s.sweeps)
	width := s.panels * s.tile.Cols
	b := block{row: index % s.layers * s.depth, col: index / s.layers * width}
	b.depth, b.end = min(s.depth, s.K-b.row), min(b.col+width, s.N)
	if sweep := step - s.panels; sweep < 0 {
		s.await(task - step)
		s.pack(b, b.col+step*s.tile.Cols)
	} else {
		s.await(task - sweep)
		s.sweep(b, sweep/s.spans*s.tile.Rows, b.col+sweep%s.spans*s.span*s.tile.Cols)
	}
	s.ended.Add(1)
}

// await spins until the given number of tasks have ended. A wait far longer
// than any task means that the machine is busy, so it then gives up its core.
func (s *schedule) await(tasks int) {
	const spinsPerYield, patience = 1 << 12, 500 * time.Microsecond
	var since time.Time
	for spins := 1; s.ended.Load() < int64(tasks); spins++ {
		switch {
		case spins%spinsPerYield != 0:
		case since.IsZero():
			since = time.Now()
		case time.Since(since) < patience:
			runtime.Gosched()
		default:
			time.Sleep(patience / 10)
		}
	}
}

// panel returns the packed form of b's panel that starts at column col.
func (s *schedule) panel(b block, col int) []float32 {
	return s.packed[(col-b.col)*b.depth:][:s.tile.Cols*b.depth]
}

// pack fills the panel that starts at column col, padding it with zeros.
func (s *schedule) pack(b block, col int) {
	if col >= b.end {
		return
	}
	panel, stride := s.panel(b, col), s.tile.Cols
	cols := min(stride, b.end-col)
	if cols < stride {
		clear(panel)
	}
	if s.TransB {
		transpose(panel, stride, s.B[col*s.K+b.row:], s.K, cols, b.depth)
	} else {
		copyRows(panel, stride, s.B[b.row*s.N+col:], s.N, b.depth, cols)
	}
}

// sweep adds b's part of the product to one span of tiles from C[row, first].
func (s *schedule) sweep(b block, row, first int) {
	t := s.tile
	buf := borrow(&stripPool, t.Rows*(kernel.StripStride+t.Cols))
	defer stripPool.Put(buf)
	strip, edge := (*buf)[:t.Rows*kernel.StripStride], (*buf)[t.Rows*kernel.StripStride:]

	rows := min(t.Rows, s.M-row)
	copyRows(strip, kernel.StripStride, s.A[row*s.K+b.row:], s.K, rows, b.depth)
	clear(strip[rows*kernel.StripStride:]) // stale subnormals would be slow
	add := b.row > 0
	for col := first; col < min(first+s.span*t.Cols, b.end); col += t.Cols {
		c, cols := s.C[row*s.N+col:], min(t.Cols, b.end-col)
		if rows == t.Rows && cols == t.Cols {
			t.Multiply(c, s.N, strip, s.panel(b, col), b.depth, add)
			continue
		}
		if add {
			copyRows(edge, t.Cols, c, s.N, rows, cols)
		}
		t.Multiply(edge, t.Cols, strip, s.panel(b, col), b.depth, add)
		copyRows(c, s.N, edge, t.Cols, rows, cols)
	}
}

func copyRows(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	for i := range rows {
		copy(dst[i*dstStride:][:cols], src[i*srcStride:])
	}
}

// transpose writes the rows×cols matrix src to dst as a cols×rows matrix.
func transpose(dst []float32, dstStride int, src []float32, srcStride, rows, cols int) {
	row := func(i int) []float32 { return src[i*srcStride:][:cols] }
	i := 0
	for ; i+4 <= rows; i += 4 {
		r0, r1, r2, r3 := row(i), row(i+1), row(i+2), row(i+3)
		for j := range cols {
			d := (*[4]float32)(dst[j*dstStride+i:])
			d[0], d[1], d[2], d[3] = r0[j], r1[j], r2[j], r3[j]
		}
	}
	for ; i < rows; i++ {
		for j, v := range row(i) {
			dst[j*dstStride+i] = v
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// split cuts n into the fewest parts of at most limit, as even as can be.
func split(n, limit int) (size, parts int) {
	parts = ceilDiv(n, limit)
	return ceilDiv(n, parts), parts
}

var blockPool, stripPool sync.Pool

// borrow returns at least n elements of any value, starting on a cache line.
func borrow(pool *sync.Pool, n int) *[]float32 {
	if buf, ok := pool.Get().(*[]float32); ok && len(*buf) >= n {
		return buf
	}
	const line = 16 // elements
	buf := make([]float32, n+line)
	buf = buf[line-uintptr(unsafe.Pointer(&buf[0]))/unsafe.Sizeof(buf[0])%line:]
	return &buf
}
