package wire

// MustReread reports whether earlier events were misread. That happens a few times at most: when a stream turns out to
// have several choices, or to have its text in another field or form than it had seemed.
func (d *Decoder) MustReread() bool { return d.mustReread || d.choices.mustReread }

// IsSearching reports whether the stream has yet to show where its text is, so that it may have to be read again.
func (d *Decoder) IsSearching() bool { return d.search != nil && !d.search.isSettled() }

// Restarted returns a decoder with which to read the stream again from its start.
func (d *Decoder) Restarted() *Decoder {
	again := NewDecoder(d.named)
	again.search, again.isRedacted, again.Facts.Fields = d.search, d.isRedacted, d.Facts.Fields
	again.findsIncrements, again.HasStreamType = d.findsIncrements, d.HasStreamType
	// Text from several choices looks incremental, so that is judged afresh.
	again.isIncremental = d.isIncremental && !d.choices.mustReread
	if d.choices.several {
		again.choices, again.Facts.SeveralChoices = choices{several: true, read: d.choices.read}, true
	}
	return again
}
