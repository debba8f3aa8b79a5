package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"unsafe"

	"github.com/blazar-lang/blazar/internal/device/gpu/dynlib"
)

// releases are those of NVRTC that have all that is used here, newest first, each with the oldest driver that runs its code.
var releases = []struct {
	library string
	driver  int
}{{"libnvrtc.so.13", 13000}, {"libnvrtc.so.12", 12000}, {"libnvrtc.so.11.2", 11000}}

// CompilerPaths lists where NVRTC may be installed for a driver of some version, such as 12040.
func CompilerPaths(driverVersion int) []string {
	var folders, paths []string
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"} {
		if root := os.Getenv(variable); filepath.IsAbs(root) {
			folders = append(folders, filepath.Join(root, "lib64"), filepath.Join(root, "lib"))
		}
	}
	const loadersOwn = ""
	for _, folder := range append(folders, loadersOwn, "/usr/local/cuda/lib64", "/opt/cuda/lib64") {
		for _, release := range releases {
			if release.driver <= driverVersion {
				paths = append(paths, filepath.Join(folder, release.library))
			}
		}
	}
	return paths
}

// Compiler is NVRTC, set up for one architecture. It needs no GPU.
type Compiler struct {
	version, errorString, countArchitectures, architectures dynlib.Function
	create, destroy, compile                                dynlib.Function
	log, cubin, ptx                                         output

	code     *output
	options  []string
	identity string
}

// output is the two functions that give something that a compilation has made.
type output struct{ size, get dynlib.Function }

// OpenCompiler loads the first of some libraries that exists, to compile for an architecture such as 90.
func OpenCompiler(paths []string, architecture int) (*Compiler, error) {
	for _, path := range paths {
		library, err := dynlib.Open(path)
		if err != nil {
			continue
		}
		if folder := filepath.Dir(path); filepath.IsAbs(folder) {
			// NVRTC asks the loader for this one by name, and not every package tells the loader where it is.
			builtins, _ := filepath.Glob(filepath.Join(folder, "libnvrtc-builtins.so.*"))
			for _, each := range builtins {
				_, _ = dynlib.Open(each) // compiling reports it if it is missed
			}
		}
		c := &Compiler{}
		err = library.Bind(map[string]*dynlib.Function{
			"nvrtcVersion": &c.version, "nvrtcGetErrorString": &c.errorString,
			"nvrtcGetNumSupportedArchs": &c.countArchitectures, "nvrtcGetSupportedArchs": &c.architectures,
			"nvrtcCreateProgram": &c.create, "nvrtcDestroyProgram": &c.destroy, "nvrtcCompileProgram": &c.compile,
			"nvrtcGetProgramLogSize": &c.log.size, "nvrtcGetProgramLog": &c.log.get,
			"nvrtcGetCUBINSize": &c.cubin.size, "nvrtcGetCUBIN": &c.cubin.get, "nvrtcGetPTXSize": &c.ptx.size, "nvrtcGetPTX": &c.ptx.get,
		})
		if err != nil {
			return nil, err
		}
		return c, c.aimAt(architecture)
	}
	return nil, errors.New("NVRTC was not found in a release that the driver supports: install it, and name its folder in CUDA_HOME")
}

// aimAt asks for machine code. For a GPU that is newer than the compiler it asks for PTX, which the driver finishes.
func (c *Compiler) aimAt(architecture int) error {
	var major, minor, count int32
	err := errors.Join(c.call(c.version, uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor))),
		c.call(c.countArchitectures, uintptr(unsafe.Pointer(&count))))
	if err != nil {
		return err
	}
	known := make([]int32, count)
	if err := c.call(c.architectures, uintptr(unsafe.Pointer(unsafe.SliceData(known)))); err != nil {
		return err
	}
	if known = slices.DeleteFunc(known, func(a int32) bool { return int(a) > architecture }); len(known) == 0 {
		return fmt.Errorf("NVRTC %d.%d no longer compiles for sm_%d", major, minor, architecture)
	}
	nearest, kind := int(slices.Max(known)), "sm"
	if c.code = &c.cubin; nearest != architecture {
		c.code, kind = &c.ptx, "compute"
	}
	// The IR says where to fuse a multiplication with an addition.
	c.options = []string{fmt.Sprintf("--gpu-architecture=%s_%d", kind, nearest), "--fmad=false", "--prec-div=true", "--prec-sqrt=true", "--ftz=false"}
	c.identity = fmt.Sprint(major, minor, c.options)
	return nil
}

//go:uintptrescapes
func (c *Compiler) call(f dynlib.Function, args ...uintptr) error {
	if code := uint32(f.Call(args...)); code != 0 {
		return fmt.Errorf("%s: %s", f.Name, dynlib.GoString(c.errorString.Call(uintptr(code))))
	}
	return nil
}

// Compile returns what cuModuleLoadData takes.
func (c *Compiler) Compile(source string) ([]byte, error) {
	var program uintptr
	err := c.call(c.create, uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(dynlib.CString(source))),
		uintptr(unsafe.Pointer(dynlib.CString("kernel.cu"))), 0, 0, 0)
	if err != nil {
		return nil, err
	}
	defer func() { c.destroy.Call(uintptr(unsafe.Pointer(&program))) }()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := make([]*byte, len(c.options))
	for i, option := range c.options {
		options[i] = dynlib.CString(option)
		pinner.Pin(options[i])
	}
	if err := c.call(c.compile, program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0]))); err != nil {
		log, _ := c.fetch(&c.log, program) // the first error matters more
		return nil, fmt.Errorf("%w\n%s", err, dynlib.Text(log))
	}
	return c.fetch(c.code, program)
}

func (c *Compiler) fetch(o *output, program uintptr) ([]byte, error) {
	var size int
	if err := c.call(o.size, program, uintptr(unsafe.Pointer(&size))); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	return data, c.call(o.get, program, uintptr(unsafe.Pointer(unsafe.SliceData(data))))
}
