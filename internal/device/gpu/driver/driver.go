// Package driver is what the GPU device needs from a vendor's interface: memory, a compiler and one queue of launches.
//
// A Driver takes calls from any goroutine, one at a time but for Wait. Copies and launches take effect in the order of
// their calls.
package driver

import (
	"errors"
	"time"
)

// ErrOutOfMemory is wrapped by the error of a call that did nothing, because the device has no room.
var ErrOutOfMemory = errors.New("out of device memory")

// EntryName is the name of the kernel in every source.
const EntryName = "blazar_kernel"

// Memory is a block of device memory, as a kernel's argument. Its start and its size are multiples of 16 bytes. Zero is no block.
type Memory uint64

// Dialect is a language that a driver compiles.
type Dialect uint8

// The dialects.
const (
	CUDA Dialect = iota
	OpenCL
)

// String returns what --device calls the dialect's driver.
func (d Dialect) String() string { return [...]string{CUDA: "cuda", OpenCL: "opencl"}[d] }

// Info describes a device.
type Info struct {
	Dialect Dialect
	// Description names the device for a user.
	Description string
	// Identity is equal for two devices only if they run the same binaries.
	Identity string
	// IsGPU is false for a device that is the processor itself.
	IsGPU bool
	// Processors counts the units that each run whole blocks.
	Processors int
	// MemoryBytes is all of its memory, and LargestBytes the most in one block.
	MemoryBytes, LargestBytes int
	// SharedBytes is the most that the threads of a block can share, and Arguments the most that a kernel takes.
	SharedBytes, Arguments int
	// Bandwidth is about how many bytes of its memory it moves in a second.
	Bandwidth float64
}

// Function is a kernel that is ready to launch. It lasts as long as the process.
type Function struct {
	Handle uintptr
	// Threads is the most in one of its blocks.
	Threads int
	// Binary returns what Load makes the function from.
	Binary func() ([]byte, error)
}

// Launch is a grid of blocks. Each argument of a kernel is 8 bytes wide.
type Launch struct {
	Function                     *Function
	Blocks, Threads, SharedBytes int
	Args                         []uint64
}

// Driver is an open device.
type Driver interface {
	Info() *Info
	Allocate(size int) (Memory, error)
	// Free releases memory once the launches so far are done with it.
	Free(Memory) error
	// Upload and Download copy at least one byte, and are done with the host's bytes when they return.
	Upload(to Memory, offset int, from []byte) error
	Download(to []byte, from Memory, offset int) error
	// Clear sets the first bytes of a block to zero.
	Clear(memory Memory, size int) error
	Build(source string) (*Function, error)
	Load(binary []byte) (*Function, error)
	// Launch returns without waiting for the kernel.
	Launch(Launch) error
	// Time is Launch between two events. The function that it returns must be called once, after Wait.
	Time(Launch) (elapsed func() (time.Duration, error), err error)
	Wait() error
}

// Found is a device that a vendor's library lists.
type Found struct {
	Description string
	IsGPU       bool
	// Open makes it ready, or says why it is unusable.
	Open func() (Driver, error)
}
