package tap

// Calls returns those under way and the latest that have finished, in the order in which they began.
//
// Deprecated: Use Streams.
func (p *Proxy) Calls() []*Call {
	var calls []*Call
	for _, entry := range p.streams.InMemory() {
		calls = append(calls, (*Call)(entry))
	}
	return calls
}
