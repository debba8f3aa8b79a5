package regalloc

type value struct {
	class    Class
	size     uint8
	constant int32
}

type state struct{}

// Loop is a natural loop.
type Loop struct{}
