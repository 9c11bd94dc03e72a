package panel

import "tokbeat/ui/internal/layout"

// TextView is the token counts over the reply.
func TextView(s Scene, width, height int) *layout.Frame {
	const heightForLedger = 12
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	if height >= heightForLedger {
		frame.Add("tokens", s.ledger)
		frame.Skip(1)
	}
	frame.Add(ReplyPanel, s.reply)
	return frame
}
