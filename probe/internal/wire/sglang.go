package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

// sglang is SGLang's /generate. Each event has all the text so far, unless the server was started with
// --incremental-streaming-output, and nothing but the text itself shows which.
var sglang = Dialect{
	Name: "sglang",

	Operation: "text_completion",

	recognises: func(_ string, event gjson.Result) bool {
		return event.Get("meta_info.completion_tokens").Exists() && event.Get("text").Type == gjson.String
	},
	decode:         decodeSGLang,
	repliesAsEvent: true,
	lastEvents:     []marker{{field: "meta_info.finish_reason"}},
	redaction: redactionRules{
		words:      `finish_reason`,
		text:       `text`,
		containers: `meta_info finish_reason`,
		numbers:    `index prompt_tokens cached_tokens completion_tokens`,
	},
}

func decodeSGLang(d *Decoder, _ string, event gjson.Result, m *Decoded) {
	info, text := event.Get("meta_info"), event.Get("text").Str
	if !info.IsObject() {
		return
	}
	m.Kind = Meta
	finish := info.Get("finish_reason")
	if !d.readsChoice(int(event.Get("index").Int()), finish.Type != gjson.Null, func() bool { return text != "" }) {
		return
	}
	f := &d.Facts
	m.Answer = d.newSGLangText(text)
	d.noteResponseID(info.Get("id").Str)
	f.Input.take(info.Get("prompt_tokens"), 1)
	f.Cached.take(info.Get("cached_tokens"), 1)
	d.takeOutput(m, info.Get("completion_tokens"))
	d.finish(m, cmp.Or(finish.Get("type").Str, finish.Str))
	f.FinishDetail = cmp.Or(finish.Get("message").Str, f.FinishDetail)
}

// newSGLangText takes the text for cumulative until one of the first chunks shows that it is not.
func (d *Decoder) newSGLangText(text string) string {
	const decidingChunks = 8
	if !d.findsIncrements || d.isIncremental {
		return text
	}
	previous := d.answer.previous
	if d.answer.chunks < decidingChunks && !continues(previous, text) && !strings.HasPrefix(previous, text) {
		d.isIncremental, d.mustReread = true, true
		return text
	}
	d.Facts.Cumulative = true
	chunk, _ := d.answer.next(text, true)
	return chunk
}
