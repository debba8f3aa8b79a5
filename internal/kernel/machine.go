package kernel

// Machine is what the builders of blocked algorithms need to know about a device. But for Prefetches, it
// steers their speed alone: their code is correct on any device, whichever Machine it was built for.
type Machine struct {
	// Lanes is the length of a parallel loop that the device runs in one step: a power of two, at least 8.
	Lanes int
	// Registers is how many 32-bit values each of those lanes can hold without touching memory.
	Registers int
	// NearCache and FarCache are the bytes in the fastest and in the largest cache that a worker has to itself.
	NearCache, FarCache int
	// Workers is the number of threads that share a parallel loop.
	Workers int
	// Prefetches says that the device takes an ir.OpPrefetch in a serial loop.
	Prefetches bool
	// Blocks says that a GPU may run the code, where the threads of a block share fast memory. The other fields still
	// describe the processor beside it. BlocksFrom is the fewest multiplications for which to prefer the GPU's method.
	Blocks     bool
	BlocksFrom float64
}

// AlwaysBlocks reports whether the GPU's method is preferred at any size, so that it can be chosen before sizes are known.
func (m Machine) AlwaysBlocks() bool { return m.Blocks && m.BlocksFrom == 0 }

// Typical is a small processor with one thread. It also suits a device on which the choice does not matter.
var Typical = Machine{Lanes: 8, Registers: 16, NearCache: 32 << 10, FarCache: 512 << 10, Workers: 1}
