package gpu

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/blazar-lang/blazar/internal/device/gpu/driver"
	"github.com/blazar-lang/blazar/internal/device/gpu/emit"
	"github.com/blazar-lang/blazar/internal/diskcache"
	"github.com/blazar-lang/blazar/internal/progress"
)

// The card's backlog is the estimated seconds of the launches that may not be done yet.
const (
	// shortBacklog is waited for without looking out for Ctrl-C.
	shortBacklog = 0.02
	// longBacklog makes the host wait before it launches more.
	longBacklog = 0.05
)

// Card is one GPU with its memory and its kernels. Any number of devices and goroutines may share it.
type Card struct {
	open func() (driver.Driver, error)
	// info is set once it is open.
	info atomic.Pointer[driver.Info]
	// launched counts the launches.
	launched atomic.Uint64

	testing sync.Once
	verdict error

	mutex     sync.Mutex
	driver    driver.Driver
	functions map[string]built // by text
	backlog   float64
	// endless says that a launch in the backlog has a loop without a count.
	endless bool
	memory
	account
}

// NewCard returns a card that is opened when it is first needed.
func NewCard(open func() (driver.Driver, error)) *Card {
	c := &Card{functions: map[string]built{}, memory: memory{pool: map[int][]driver.Memory{}}}
	c.open = sync.OnceValues(func() (driver.Driver, error) {
		d, err := open()
		if err == nil {
			c.driver = d
			c.info.Store(d.Info())
		}
		return d, err
	})
	return c
}

// Open loads the driver, or says why the card is unusable.
func (c *Card) Open() (*driver.Info, error) {
	_, err := c.open()
	return c.info.Load(), err
}

// built is the outcome of compiling a kernel.
type built struct {
	function *driver.Function
	err      error
}

// buildError is a kernel that the vendor's compiler rejects.
type buildError struct{ error }

// functionOf compiles a kernel, unless its binary is in memory or in the cache.
func (c *Card) functionOf(text string, cache *diskcache.Cache) (*driver.Function, error) {
	if known, ok := c.functions[text]; ok {
		return known.function, known.err
	}
	function, err := c.build(text, cache)
	if errors.Is(err, driver.ErrOutOfMemory) {
		return nil, err
	} else if err != nil {
		err = buildError{err}
	}
	c.functions[text] = built{function, err}
	return function, err
}

func (c *Card) build(text string, cache *diskcache.Cache) (*driver.Function, error) {
	info := c.driver.Info()
	if cache == nil {
		return c.driver.Build(emit.Source(info.Dialect, text))
	}
	key := fmt.Sprintf("binary %q %s", info.Identity, text)
	if binary, ok := cache.Get(key); ok {
		if function, err := c.driver.Load(binary); err == nil {
			return function, nil
		}
	}
	function, err := c.build(text, nil)
	if err != nil {
		return nil, err
	}
	if binary, err := function.Binary(); err == nil {
		cache.Put(key, binary)
	}
	return function, nil
}

func (c *Card) noteLaunch(j *job) {
	c.backlog += j.secondsOn(c.driver.Info())
	c.endless = c.endless || j.Endless
}

func (c *Card) isFarBehind() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.backlog > longBacklog
}

// wait returns when the launches so far are done, or the context has ended. A meter shows the kernel, if there is one.
func (c *Card) wait(ctx context.Context, kernel progress.Kernel) error {
	c.mutex.Lock()
	backlog, endless := c.backlog, c.endless
	c.mutex.Unlock()
	launched, done := c.launched.Load(), make(chan error, 1)
	switch {
	case backlog == 0:
		return nil
	case backlog < shortBacklog && !endless:
		done <- c.driver.Wait()
	default:
		go func() { done <- c.driver.Wait() }()
		if meter := progress.From(ctx); meter != nil && kernel != nil {
			meter.Watch(kernel)
			defer meter.Unwatch(kernel)
		}
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-done:
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.launched.Load() == launched {
			c.backlog, c.endless = 0, false
		}
		return err
	}
}

// catchUp waits if a transfer, which cannot be interrupted, would otherwise wait for long.
func (c *Card) catchUp(ctx context.Context, kernel progress.Kernel) error {
	c.mutex.Lock()
	isShort := c.backlog < shortBacklog && !c.endless
	c.mutex.Unlock()
	if isShort {
		return nil
	}
	return c.wait(ctx, kernel)
}

// read returns the start of some memory.
func (c *Card) read(ctx context.Context, kernel progress.Kernel, from driver.Memory, size int) ([]byte, error) {
	if err := c.catchUp(ctx, kernel); err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	data := make([]byte, size)
	return data, c.download(data, from, 0, observer{})
}
