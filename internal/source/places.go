package source

import "slices"

// Places numbers the places that the sites of some code are made of, in the order met. If the same code
// stands elsewhere, or its lines have moved, a path through the one numbering leads to the matching site in the other.
type Places struct {
	list    []place
	numbers map[place]int
}

// place is one link of a site's chain.
type place struct {
	span     Span
	function string
}

// Add returns the number of the innermost place of a site.
func (p *Places) Add(site *Site) int {
	link := place{site.Span, site.Function}
	number, known := p.numbers[link]
	if !known {
		if p.numbers == nil {
			p.numbers = map[place]int{}
		}
		number = len(p.list)
		p.numbers[link], p.list = number, append(p.list, link)
	}
	return number
}

// Equal reports whether each number means the same in both.
func (p *Places) Equal(other *Places) bool { return slices.Equal(p.list, other.list) }

// Path returns the numbers of a site and its callers, and whether they all have one.
func (p *Places) Path(site *Site) (path []int, ok bool) {
	for ; site != nil; site = site.Caller {
		number, known := p.numbers[place{site.Span, site.Function}]
		if !known {
			return nil, false
		}
		path = append(path, number)
	}
	return path, true
}

// Site is the inverse of Path.
func (p *Places) Site(path []int) (site *Site, ok bool) {
	for _, number := range slices.Backward(path) {
		if number < 0 || number >= len(p.list) {
			return nil, false
		}
		site = &Site{Span: p.list[number].span, Function: p.list[number].function, Caller: site}
	}
	return site, true
}
