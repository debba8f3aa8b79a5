package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/adler32"
)

// This file decodes zlib data whose size is known. Straight into its place and two literals at a time, that is up to 1.7
// times as fast as the streaming library on noisy images, which are nearly all literals. On matches the two are alike.

// ErrDamaged says that compressed data does not decode to what it should.
var ErrDamaged = errors.New("its compressed data is damaged")

// Inflater decodes one piece of zlib data after another. Its zero value is ready.
type Inflater struct {
	// Progress, if it is set, is told now and then how many bytes are final. The checksum is then left to the caller.
	Progress func(done int)

	symbols, distances prefixCode
	in                 bitReader
}

// Inflate fills to with what from decodes to. More may follow, which is ignored.
func (z *Inflater) Inflate(to, from []byte) error {
	const method, deflate, hasDictionary = 0x0f, 8, 0x20
	if len(from) < 2 || from[0]&method != deflate || from[1]&hasDictionary != 0 || binary.BigEndian.Uint16(from)%31 != 0 {
		return ErrDamaged
	}
	z.in = bitReader{data: from[2:]}
	at := 0
	for isLast := false; !isLast && at <= len(to); {
		isLast = z.in.read(1) == 1
		if at = z.block(to, at); at < 0 || z.in.consumed() > len(z.in.data) {
			return ErrDamaged
		}
		if z.Progress != nil {
			z.Progress(min(at, len(to)))
		}
	}
	sum := z.in.data[z.in.consumed():]
	if at < len(to) || at == len(to) && z.Progress == nil && len(sum) >= 4 && binary.BigEndian.Uint32(sum) != adler32.Checksum(to) {
		return ErrDamaged
	}
	return nil
}

// block returns where its output ends: beyond the buffer if that was too short, and below 0 for damage.
func (z *Inflater) block(to []byte, at int) int {
	const stored, fixed, dynamic = 0, 1, 2
	switch kind := z.in.read(2); {
	case kind == stored:
		rest := z.in.data[min(z.in.consumed(), len(z.in.data)):]
		if len(rest) < 4 {
			return -1
		}
		size := binary.LittleEndian.Uint16(rest)
		if size != ^binary.LittleEndian.Uint16(rest[2:]) || int(size) > len(rest)-4 {
			return -1
		}
		z.in = bitReader{data: rest[4+int(size):]}
		copy(to[at:], rest[4:][:size])
		return at + int(size)
	case kind == fixed:
		lengths := bytes.Repeat([]byte{8}, 288)
		copy(lengths[144:], bytes.Repeat([]byte{9}, 112))
		copy(lengths[256:], bytes.Repeat([]byte{7}, 24))
		z.setCodes(lengths, bytes.Repeat([]byte{5}, 32))
	case kind != dynamic || !z.readCodes():
		return -1
	}
	return z.expand(to, at)
}

func (z *Inflater) readCodes() bool {
	const order = "\x10\x11\x12\x00\x08\x07\x09\x06\x0a\x05\x0b\x04\x0c\x03\x0d\x02\x0e\x01\x0f"
	symbols, distances, listed := z.in.read(5)+257, z.in.read(5)+1, z.in.read(4)+4
	var all [288 + 32 + 138]byte // with room for the longest run
	for i := range listed {
		all[order[i]] = byte(z.in.read(3))
	}
	if !z.distances.set(all[:len(order)], func(symbol int) entry { return entry(symbol) << valueShift }) {
		return false
	}
	lengths := all[:0]
	for len(lengths) < symbols+distances {
		length, count := z.in.decode(&z.distances), 1
		switch {
		case length < 0, length == 16 && len(lengths) == 0:
			return false
		case length == 16:
			length, count = int(lengths[len(lengths)-1]), 3+z.in.read(2)
		case length == 17:
			length, count = 0, 3+z.in.read(3)
		case length == 18:
			length, count = 0, 11+z.in.read(7)
		}
		for range count {
			lengths = append(lengths, byte(length))
		}
	}
	return len(lengths) == symbols+distances && z.setCodes(lengths[:symbols], lengths[symbols:])
}

func (z *Inflater) setCodes(symbols, distances []byte) bool {
	ok := z.symbols.set(symbols, symbolEntry) && z.distances.set(distances, distanceEntry)
	if ok {
		z.symbols.pairLiterals()
	}
	return ok
}

// ranged returns the entry of the nth of some ranges, whose widths double after each 1<<step of them.
func ranged(n, step, least int) entry {
	extra := max(n>>step-1, 0)
	return entry(least+(n-extra<<step)<<extra)<<valueShift | entry(extra)<<extraShift | entry(extra)
}

func symbolEntry(symbol int) entry {
	const endSymbol, longestSymbol, longestMatch = 256, 285, 258
	switch {
	case symbol < endSymbol:
		return entry(symbol)<<valueShift | oneLiteral
	case symbol == endSymbol:
		return endOfBlock
	case symbol < longestSymbol:
		return ranged(symbol-endSymbol-1, 2, 3)
	case symbol == longestSymbol:
		return longestMatch << valueShift
	default:
		return invalid
	}
}

func distanceEntry(symbol int) entry {
	if symbol >= 30 {
		return invalid
	}
	return ranged(symbol, 1, 1)
}

// expand decodes the symbols of a block.
func (z *Inflater) expand(to []byte, at int) int {
	for at <= len(to) {
		at = z.expandQuickly(to, at)
		if z.in.refill(); z.in.consumed() > len(z.in.data) {
			return -1
		}
		e := z.symbols.find(z.in.window)
		switch length := z.in.take(e); {
		case e&invalid != 0:
			return -1
		case e&endOfBlock != 0:
			return at
		case e&literals != 0:
			copy(to[at:], []byte{byte(length), byte(length >> 8)}[:e.literalCount()])
			at += e.literalCount()
		default:
			e = z.distances.find(z.in.window)
			distance := z.in.take(e)
			if e&invalid != 0 || distance > at {
				return -1
			}
			for done, end := at, min(at+length, len(to)); done < end; { // what overlaps repeats, so it doubles
				done += copy(to[done:end], to[at-distance:done])
			}
			at += length
		}
	}
	return at
}

// expandQuickly stops at the first symbol that is rare, or near the end of either buffer.
func (z *Inflater) expandQuickly(to []byte, at int) int {
	const word, margin = 8, 258 + 16
	data, next, window, held := z.in.data, z.in.next, z.in.window, z.in.held
	for at+margin <= len(to) && next+word <= len(data) {
		window, next, held = window|binary.LittleEndian.Uint64(data[next:next+word])<<(held&63), next+int(63-held)>>3, held|56
		e := z.symbols.quick[window&quickMask]
		if e&literals != 0 {
			for range 56 / quickBits {
				binary.LittleEndian.PutUint16(to[at:at+2], uint16(e>>valueShift))
				window, held, at = window>>e.size(), held-e.size(), at+e.literalCount()
				if e = z.symbols.quick[window&quickMask]; e&literals == 0 {
					break
				}
			}
			continue
		}
		d := z.distances.quick[window>>e.size()&quickMask]
		length, distance := e.valueIn(window), d.valueIn(window>>e.size())
		if (e|d)&(invalid|endOfBlock) != 0 || distance > at || distance < word && length > distance {
			break
		}
		window, held = window>>e.size()>>d.size(), held-e.size()-d.size()
		for i := at; i < at+length; i += word {
			*(*[word]byte)(to[i : i+word]) = [word]byte(to[i-distance : i-distance+word])
		}
		at += length
	}
	z.in.next, z.in.window, z.in.held = next, window, held
	return at
}
