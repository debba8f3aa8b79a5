package gpu

import "testing"

// share returns the time of some rounds of a launch, against that on the CPU alone. Its array takes ten gains to move.
func share(rounds int, fetchesEachRound bool) (total float64) {
	const onCPU, onGPU, transfer = 0.0011, 0.0001, 0.01
	var a account
	isThere := false
	for range rounds {
		toDevice, toHost := transfer, 0.0
		if isThere {
			toDevice, toHost = 0, transfer
		}
		if isThere = a.decide(onCPU-onGPU, toDevice, toHost); !isThere {
			total += onCPU + toHost
			continue
		}
		if total += onGPU + toDevice; fetchesEachRound {
			total, isThere = total+transfer, false
			a.charge(transfer)
		}
	}
	return total / (onCPU * float64(rounds))
}

func TestAccountMovesWhatRepaysIt(t *testing.T) {
	for _, c := range []struct {
		rounds      int
		fetches     bool
		least, most float64
	}{{10, false, 0.99, 1.01}, {1000, false, 0, 0.15}, {1000, true, 1, 1.5}} {
		if got := share(c.rounds, c.fetches); got < c.least || got > c.most {
			t.Errorf("%+v takes %.2f of the processor's time", c, got)
		}
	}
}

func TestSmallLaunchesLeaveOnceTheyHaveLostATransfer(t *testing.T) {
	var a account
	stayed := 0
	for a.decide(-1, 0, 10.5) {
		stayed++
	}
	if stayed != 10 {
		t.Errorf("%d launches stayed", stayed)
	}
}

func TestOnlyHeavyItemsRepayAStream(t *testing.T) {
	for _, c := range []struct {
		work, bytes float64
		cores       int
		want        bool
	}{{20e6, 24e3, 16, true}, {1e3, 400, 2, false}, {1e6, 24e3, 2, true}, {1e6, 24e3, 64, false}} {
		if RepaysStream(c.work, c.bytes, c.cores) != c.want {
			t.Errorf("%+v is judged the other way", c)
		}
	}
}
