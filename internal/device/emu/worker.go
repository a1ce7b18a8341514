package emu

import (
	"fmt"
	"math/bits"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/gpunb/toolkit/internal/compile/source"
	"github.com/gpunb/toolkit/internal/device/emu/alu"
	"github.com/gpunb/toolkit/internal/device/emu/cprintf"
)

// worker runs one block after another. It keeps its memory from launch to launch.
type worker struct {
	program  *program
	launch   *launch
	observer Observer
	muted    []bool // by Instr.ID: see Step.Mute

	extent    [3]int       // of the blocks that threadIDs is for
	threadIDs [][3]alu.Vec // for each warp
	threads   int
	params    []byte
	spare     [32]*warp // those that have ended, by their last index
	spares    uint32    // which of those there are

	block    Block
	turn     int // the block's place in the launch
	shared   []byte
	warps    [32]*warp // nil before a warp starts and after it ends
	running  uint32    // the warps that have not ended
	barriers [16]barrierState
	pending  uint32 // the barriers that some warp has reached
	output   []byte
	grace    int // rounds for which the block runs on after a later one has faulted
	work     int // loop iterations so far, in this launch
	watch    watch
	waits    waits

	positions map[[2]source.Pos]source.Pos // by a line and a call; see under
	lastCall  [2]source.Pos
	lastPos   source.Pos

	// Scratch space of single instructions.
	pointers [32]unsafe.Pointer
	exchange exchange
	group    []waiter
	access   Access
	format   string
	pieces   []cprintf.Piece
	fences   atomic.Uint32
}

// abandoned is the panic that unwinds a block.
type abandoned struct{}

// report ends the launch with a fault, unless the observer wants it to carry on.
func (k *worker) report(f *Fault) {
	if k.observer == nil || !k.observer.Fault(f) {
		k.launch.stop(k.turn, f)
		panic(abandoned{})
	}
}

// abort reports a fault that the block cannot survive.
func (k *worker) abort(f *Fault) {
	k.report(f)
	panic(abandoned{})
}

// resized returns n bytes, reusing b if it is large enough.
func resized(b []byte, n int64) []byte {
	if int64(cap(b)) < n {
		return aligned(n)
	}
	return b[:n]
}

// bind prepares the worker for a launch.
func (k *worker) bind(l *launch) {
	k.launch, k.threads, k.work, k.muted = l, l.shape.Threads(), 0, k.muted[:0]
	k.shared = resized(k.shared, k.program.shared+int64(l.shape.Shared))
	k.params = resized(k.params, k.program.paramBytes)
	copy(k.params, l.params)
	if k.extent == l.shape.Block {
		return
	}
	k.extent, k.threadIDs = l.shape.Block, make([][3]alu.Vec, (l.shape.Threads()+31)/32)
	for thread := range l.shape.Threads() {
		for axis, id := range Coord(thread, k.extent) {
			k.threadIDs[thread/32][axis][thread%32] = uint64(id)
		}
	}
}

// runBlock runs a block, and reports whether all its threads came to their end.
func (k *worker) runBlock(turn, index int) (finished bool) {
	k.turn, k.block, k.grace, k.watch = turn, Block{index, Coord(index, k.launch.shape.Grid)}, 64, watch{}
	k.running, k.waits = 1<<len(k.threadIDs)-1, waits{}
	clear(k.shared)
	defer func() {
		if r := recover(); r != nil && r != (abandoned{}) {
			panic(r)
		}
		if !finished || k.pending != 0 {
			k.warps, k.barriers, k.pending = [32]*warp{}, [16]barrierState{}, 0
		}
		if k.observer != nil {
			k.account()
			k.observer.End(finished)
		}
	}()
	if k.observer != nil {
		k.observer.Begin(k.block)
	}
	for stalled := 0; ; {
		pause := k.round()
		if k.running == 0 {
			return true
		}
		if k.waits.stalled(pause) {
			stalled++
			k.launch.stalled(k.turn, stalled)
			runtime.Gosched()
		}
		if k.observer != nil {
			k.checkProgress()
		}
	}
}

// round gives each warp that can run a time slice. It returns spinning if all of those were.
func (k *worker) round() pause {
	ran, spun := 0, 0
	for left := k.running; left != 0; left &= left - 1 {
		i := bits.TrailingZeros32(left) & 31
		w := k.warps[i]
		if w == nil {
			w = k.startWarp(i)
		} else if len(w.ready) == 0 {
			continue
		}
		pause := w.run()
		ran, spun = ran+1, spun+int(bit(pause == spinning))
		if w.live == 0 {
			k.warps[i], k.spare[i], k.spares = nil, w, k.spares|1<<i
			k.running &^= 1 << i
		}
		if k.pending != 0 {
			k.openBarriers()
		}
		if k.work += timeSlice - w.fuel; pause == preempted {
			k.checkIn()
		}
	}
	if ran == 0 {
		k.deadlock()
	}
	if k.running != 0 {
		k.checkIn()
	}
	if spun == ran {
		return spinning
	}
	return blocked
}

// checkIn abandons the block if the launch is over. A block runs on for a
// while after a later one has faulted, so that the first fault is reported
// whatever the schedule.
func (k *worker) checkIn() {
	l := k.launch
	if k.observer != nil {
		k.account()
	}
	if l.over() {
		if k.grace--; k.grace < 0 || int64(k.turn) > l.failed.Load() {
			panic(abandoned{})
		}
	}
	l.recruit(k.work)
}

func (k *worker) deadlock() {
	for i := range lanes(k.running) {
		if w := k.warps[i]; len(w.syncing) > 0 {
			p := w.syncing[0]
			if w.path = p.path; p.collective.matrix {
				w.failApart(p.mask)
			}
			rule := fmt.Sprintf("the mask %#x must name only lanes that get here", p.needs)
			if fromGo(k.program.name) {
				rule = "all that have not returned must make the call"
			}
			w.fail(Deadlock, w.firstLane(), "deadlock: its warp waits here for lanes that never come; %s", rule)
		}
	}
	w := k.warps[bits.TrailingZeros32(k.running)]
	w.path = w.atBarrier[0].path
	w.fail(Deadlock, w.firstLane(), "deadlock: it waits at a barrier that the other threads never reach")
}

// startWarp takes a spare warp, so that a block with no barrier needs only one register file.
// It prefers the one that had the same index, whose thread numbers are still right.
func (k *worker) startWarp(index int) *warp {
	var w *warp
	if k.spares != 0 {
		i := index
		if k.spares>>index&1 == 0 {
			i = bits.TrailingZeros32(k.spares)
		}
		w, k.spares = k.spare[i], k.spares&^(1<<i)
	} else {
		w = k.newWarp()
	}
	changes := otherWarp*change(bit(w.index != index)) | otherBlock*change(bit(w.blockIndex != k.block.Index))
	w.index, w.blockIndex, w.executed, w.cycles, w.hastened, w.polled, k.warps[index] = index, k.block.Index, 0, 0, 0, false, w
	w.live = uint32(1<<min(k.threads-32*index, 32) - 1)
	w.ready = append(w.ready[:0], path{0, w.live, &w.root})
	if w.serial != k.launch.serial {
		w.serial, changes = k.launch.serial, otherLaunch
		clear(w.windows)
		for _, p := range k.program.paramSlots {
			fill(w.reg(p.slot), p.read(k.params))
		}
	}
	for _, s := range k.program.specials {
		if s.varies&changes != 0 {
			s.fill(w, w.reg(s.slot))
		}
	}
	if k.program.recursive {
		w.resetStack()
	}
	return w
}

func (k *worker) newWarp() *warp {
	p := k.program
	w := &warp{
		worker: k, ops: p.ops, file: make([]alu.Vec, p.slots/slotSize),
		windows: make([]window, p.accesses), local: aligned(32 * p.local),
	}
	for value, s := range p.constants {
		fill(w.reg(s), value)
	}
	return w
}

func (w *warp) resetStack() {
	clear(w.reg(depthSlot)[:])
	for lane := range w.saved {
		w.saved[lane] = w.saved[lane][:0]
	}
	for _, f := range w.program.frames {
		fill(w.reg(f.address), f.region.Base-f.size)
	}
}
