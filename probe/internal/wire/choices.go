package wire

// choices works out whether a stream has several choices, and which one to read. The index alone does not say: some
// servers give a reply's only choice a new index in each event, or one for each block of content. So every index is
// read as the same choice until the stream shows that it has several.
type choices struct {
	several bool
	read    int // the index that is read once there are several

	inEvent, finished Reported[int] // the index of this event's first choice, and of the first to finish
	first, latest     Reported[int] // the indexes of the first and the latest choice that had text
	lowest            Reported[int] // the lowest index so far
	mustReread        bool          // text or a finish was taken from another choice than the one that is read
}

// readsChoice reports whether the choice with an index belongs to the reply that is inspected.
// hasText says whether it carries output, and is asked only when the answer matters.
func (d *Decoder) readsChoice(index int, finishes bool, hasText func() bool) bool {
	c := &d.choices
	if !c.lowest.Known || index < c.lowest.Value {
		c.lowest = Reported[int]{index, true}
	}
	if !c.several && c.showsSeveral(index, finishes, hasText) {
		c.several, c.read, c.mustReread = true, c.lowest.Value, true
		d.Facts.SeveralChoices = true
	}
	if c.several {
		if index == 0 && c.read != 0 { // the first choice was the last to begin
			c.read, c.mustReread = 0, true
		}
		return index == c.read
	}
	c.inEvent = Reported[int]{index, true}
	if finishes && !c.finished.Known {
		c.finished = c.inEvent
	}
	return true
}

// showsSeveral reports whether this choice cannot be part of the same one as those before it: it shares an event with
// another index, it finishes or has text after another has finished, or it has text under an index that went down.
func (c *choices) showsSeveral(index int, finishes bool, hasText func() bool) bool {
	afterFinishOfAnother := c.finished.Known && index != c.finished.Value
	switch {
	case c.inEvent.Known && index != c.inEvent.Value:
		return true
	case afterFinishOfAnother && finishes && c.first.Known && c.first.Value <= index && index <= c.latest.Value:
		return true
	}
	return (afterFinishOfAnother || c.latest.Known && index < c.latest.Value) && hasText()
}

// endEvent notes whose text an event had, if any.
func (c *choices) endEvent(hadText bool) {
	if hadText && c.inEvent.Known {
		if c.latest = c.inEvent; !c.first.Known {
			c.first = c.inEvent
		}
	}
	c.inEvent = Reported[int]{}
}

// carriesText reports whether decoding would give output, without changing what the stream's own decoder knows.
func carriesText(decode func(*Decoder, *Decoded)) bool {
	var m Decoded
	decode(&Decoder{}, &m)
	return m.HasText()
}
