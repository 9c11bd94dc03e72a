package textcheck

import (
	"slices"
	"strings"
	"testing"
)

func TestARunOfBlankChunks(t *testing.T) {
	const text = "The tide is high at noon, and low again before the evening meal is served in the hall."
	for name, c := range map[string]struct {
		blank      []string
		times      int
		after      string
		isComplete bool
		want       bool
	}{
		"19 line ends":              {[]string{"\n"}, 19, "", false, false},
		"20 line ends":              {[]string{"\n"}, 20, "", false, true},
		"mixed, with text after":    {[]string{"\n", " \t", "\r\n"}, 7, "}", true, true},
		"padding":                   {[]string{" "}, 199, "|", true, false},
		"more than any padding":     {[]string{" "}, 200, "|", true, true},
		"padding that may go on":    {[]string{" "}, 30, "", false, false},
		"spaces that end the reply": {[]string{" "}, 30, "", true, true},
	} {
		chunks := append([]string{text}, slices.Repeat(c.blank, c.times)...)
		if c.after != "" {
			chunks = append(chunks, c.after)
		}
		faults := Check(Reply{Answer: channelOf(chunks...), Complete: c.isComplete})
		if found := len(faults) == 1 && faults[0].ID == Repetition && faults[0].Event == 1; found != c.want {
			t.Errorf("%s: %+v", name, faults)
		}
	}
}

func TestWordsThatHaveLostTheirSpaces(t *testing.T) {
	for chunks, want := range map[string]bool{
		"We|walked|to|the|end|of|the|pier|and|looked|at|boats|.":                 true,
		"We|walked|to|the|end|of|the|pier|and|looked at|boats|.":                 true,
		"Wir|gehen|mit|der|Katze|und|dem|Hund|auf|das|Feld":                      true,
		"Мы|идём|на|берег|и|не|знаем|что|там|будет":                              true,
		"We| walked| to| the| end| of| the| pier| and| looked":                   false,
		"We| |walked| |to| |the| |end| |of| |the| |pier| |and| |looked":          false,
		"潮|は|月|の|引力|で|the|満ち|of|たり|and|引い|たり|する":                                 false,
		"海水|每天|涨落|两次|，|这|是|月球|引力|造成|的":                                           false,
		"น้ำ|ขึ้น|น้ำ|ลง|เกิด|จาก|แรง|ดึง|ดูด|ของ|ดวง|จันทร์":                    false,
		`{"|from|":"|the|","|to|":"|you|","|and|":|1|}`:                          false,
		"for|(|x|=|this|.|from|;|x|<|this|.|to|;|x|++)":                          false,
		"https|://|example|.com|/|the|-|end|-|of|-|the|-|pier|-|and|-|me":        false,
		"Q|W|to|Zm|9|v|Ym|of|Fy|IG|Jh|eg|==":                                     false,
		"Berl|in|,|Tun|is|,|Ox|for|d|,|Am|m|an|,|Por|to|,|Lond|on":               false,
		"meth|ion|yl|glut|am|in|yl|al|an|yl|is|ole|uc|yl|as|par|ag|in|yl":        false,
		"is|Valid|Email|Address|,|to|Lower|Case|String|,|for|Each|Element|Found": false,
		"It|is|about|40|°C|in|Rome|right|now|,|so|stay|in|the|shade|if|possible": true,
		"314|159|265|358|979|323|846|264":                                        false,
		"ein|und|zwanzig|tausend|zwei|und|dreißig|mal|vier|und|vierzig":          false,
		"pne|um|on|oul|tram|icro|scop|ics|il|ico|vol|can|ocon|iosis":             false,
	} {
		reply := Reply{Answer: channelOf(strings.Split(chunks, "|")...)}
		faults := Check(reply)
		if found := len(faults) == 1 && faults[0].ID == Garbled; found != want {
			t.Errorf("%s: %+v", chunks, faults)
		}
		if reply.MayBeTrimmed = true; Check(reply) != nil {
			t.Errorf("%s is blamed for the trimming of a log", chunks)
		}
	}
}
