package device

// Limits that all supported cards share.
const (
	WarpSize           = 32
	MaxThreadsPerBlock = 1024
	RegistersPerSM     = 65536
)

var (
	// MaxBlock is the largest extent of a block along x, y and z.
	MaxBlock = [3]int{1024, 1024, 64}
	// MaxGrid is the largest extent of a grid along x, y and z.
	MaxGrid = [3]int{1<<31 - 1, 65535, 65535}
)

// Info describes a device.
type Info struct {
	// Card is the GPU, or the card whose limits the emulator assumes.
	Card
	Emulated bool
	Memory   int64  // bytes that can be allocated at most
	Driver   string // the CUDA version of the driver, such as "13.0"; empty if emulated
	BusID    string // PCI address, such as "0000:3B:00.0"; empty if emulated
}

// Label names the device for people.
func (i *Info) Label() string {
	if i.Emulated {
		return "emulator"
	}
	return i.Name
}

// Card holds the limits and nominal rates of a GPU model.
type Card struct {
	Name           string
	Major, Minor   int // compute capability
	SMs            int
	ThreadsPerSM   int
	BlocksPerSM    int
	SharedPerSM    int     // bytes
	SharedPerBlock int     // bytes, static plus dynamic
	SharedReserved int     // bytes that the driver adds to each block
	L2             int64   // bytes
	Clock          float64 // boost clock, Hz
	Bandwidth      float64 // theoretical memory bandwidth, bytes a second
}

// Arch returns the compute capability as the compiler numbers it: 90 for 9.0.
func (c *Card) Arch() int { return 10*c.Major + c.Minor }

// The cards that can be assumed where there is no GPU, from their data sheets.
var (
	H100 = Card{
		Name: "H100", Major: 9, SMs: 132, ThreadsPerSM: 2048, BlocksPerSM: 32,
		SharedPerSM: 228 << 10, SharedPerBlock: 227 << 10, SharedReserved: 1 << 10,
		L2: 50 << 20, Clock: 1.98e9, Bandwidth: 3.352e12,
	}
	A100 = Card{
		Name: "A100", Major: 8, SMs: 108, ThreadsPerSM: 2048, BlocksPerSM: 32,
		SharedPerSM: 164 << 10, SharedPerBlock: 163 << 10, SharedReserved: 1 << 10,
		L2: 40 << 20, Clock: 1.41e9, Bandwidth: 1.555e12,
	}
	T4 = Card{
		Name: "T4", Major: 7, Minor: 5, SMs: 40, ThreadsPerSM: 1024, BlocksPerSM: 16,
		SharedPerSM: 64 << 10, SharedPerBlock: 64 << 10,
		L2: 4 << 20, Clock: 1.59e9, Bandwidth: 320e9,
	}
)
