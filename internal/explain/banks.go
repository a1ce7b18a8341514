package explain

import (
	"math/bits"
	"slices"

	"github.com/gpunb/toolkit/internal/device/emu"
)

const (
	banks     = 32
	bankBytes = 4
	rowBytes  = banks * bankBytes
)

// A sharedCost is what one load or store costs in shared memory.
type sharedCost struct{ wavefronts, ideal, clashes int }

// bankCost applies the hardware's rules. A wavefront gives one word from each
// bank, to any number of lanes. Accesses of 8 and 16 bytes are served a half and
// a quarter of the warp at a time, or twice as many lanes if those read in pairs.
func bankCost(a *emu.Access) (cost sharedCost) {
	unit := uint64(max(a.Width, bankBytes))
	group := int(rowBytes / unit)
	if group < 32 && a.Kind == emu.Load && (paired(a, 1) || paired(a, 2)) {
		group *= 2
	}
	for first := 0; first < 32; first += group {
		var seen [banks][32]uint32 // the rows that each stretch of banks must give
		var depth [banks]uint8
		deepest := uint8(0)
		for mask := a.Mask & (uint32(1<<group-1) << first); mask != 0; mask &= mask - 1 {
			addr := a.Addr[bits.TrailingZeros32(mask)&31]
			bank, row := addr%rowBytes&^(unit-1)/bankBytes, uint32(addr/rowBytes)
			if n := depth[bank]; !slices.Contains(seen[bank][:n], row) {
				seen[bank][n], depth[bank], deepest = row, n+1, max(deepest, n+1)
				cost.clashes += int(min(n, 1))
			}
		}
		cost.wavefronts += int(deepest)
		cost.ideal += int(min(deepest, 1))
	}
	return cost
}

// paired reports whether no active lane's address differs from that of the lane
// whose number differs in one given bit.
func paired(a *emu.Access, bit int) bool {
	for mask := a.Mask; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros32(mask)
		if other := lane ^ bit; a.Mask>>other&1 != 0 && a.Addr[other] != a.Addr[lane] {
			return false
		}
	}
	return true
}
