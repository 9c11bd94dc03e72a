package textcheck

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// prose is words that never loop, cut to a size.
func prose(seed uint64, size int) string {
	words := strings.Fields("the sea goes up and down twice a day because of our moon")
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	return text.String()[:size]
}

func answer(text, finish string) Reply {
	chunks := func(yield func(int, string) bool) { yield(1, text) }
	channel := Channel{Name: "the answer", Text: text, Chunks: chunks}
	return Reply{Answer: channel, Finish: Finish{Reason: finish}, Complete: finish != ""}
}

func TestRepetition(t *testing.T) {
	repeat := strings.Repeat
	const fiveStones = `"stone " comes 5 times in a row, and makes up 100% of the answer.`
	again := repeat("again ", 50)
	for name, c := range map[string]struct{ text, finish, want string }{
		"five repeats":                   {repeat("stone ", 5), "stop", fiveStones},
		"five with no last space":        {"stone stone stone stone stone", "stop", "5 times"},
		"four repeats":                   {repeat("I am sorry. ", 4), "stop", ""},
		"a lead-in and four repeats":     {"Oh! " + repeat("I am so sorry. ", 4) + "Let me try again now.", "stop", ""},
		"late in the first quarter":      {prose(1, 20) + "." + again + "." + prose(2, 270), "stop", "50 times"},
		"one letter, then more":          {repeat("好", 50) + ".", "stop", ""},
		"a long rule at the end":         {"Title\n" + repeat("=", 120), "stop", ""},
		"a laugh":                        {"ha ha ha ha ha ha", "stop", ""},
		"a longer laugh":                 {repeat("ha ", 7), "stop", "7 times"},
		"just over half":                 {prose(1, 290) + "." + again, "stop", "50 times"},
		"just under half":                {prose(1, 310) + "." + again, "stop", ""},
		"at the start":                   {again + "." + prose(1, 290), "stop", "50 times"},
		"in the middle":                  {prose(1, 140) + "." + again + "." + prose(2, 140), "stop", "50 times"},
		"a paragraph":                    {repeat(prose(3, 1500)+"= 1\n", 5), "length", "5 times"},
		"a long row":                     {repeat("|"+prose(4, 197)+"\n", 5), "stop", ""},
		"too long for a row":             {repeat("|"+prose(4, 198)+"\n", 5), "stop", "5 times"},
		"Chinese":                        {"好的" + repeat("我不知道。", 12), "stop", `"我不知道。" comes 12 times`},
		"a sentence on each line":        {repeat("I will check that.\n", 8), "stop", "8 times"},
		"a table of like rows":           {"| a | b |\n|---|---|\n" + repeat("| todo | none |\n", 150), "stop", ""},
		"a table that is still going":    {repeat("| todo | none |\n", 99), "", ""},
		"a table that never ends":        {repeat("| todo | none |\n", 100), "", "100 times"},
		"a table cut by the limit":       {repeat("| todo | none |\n", 20), "length", "20 times"},
		"a short table cut by the limit": {repeat("| todo | none |\n", 19), "length", ""},
		"a sentence with marks":          {repeat("Wait, so x = 5, but that is not right [1]. ", 6), "stop", "6 times"},
		"one letter to the end":          {repeat("G", 300), "stop", "300 times"},
		"DNA":                            {"It is " + repeat("TTAGGG", 10) + ".", "stop", ""},
		"indented code":                  {"Add:\n" + repeat("    nop\n", 16), "stop", ""},
		"a form":                         {repeat("Name: ____\n", 10), "stop", ""},
		"CSV with spaces":                {repeat("TBD, TBD, TBD\n", 10), "stop", ""},
		"CSV":                            {"a,b\n" + repeat("none,none\n", 10), "stop", ""},
		"a list":                         {"Plan:\n" + repeat("- rest day\n", 7), "stop", ""},
		"code":                           {repeat("print(\"hello\")\n", 10), "stop", ""},
		"words in a code block":          {"```\n" + repeat("hello world\n", 150) + "```", "stop", ""},
		"an array":                       {"[" + repeat("null, ", 300) + "null]", "stop", ""},
		"zeros":                          {"x = " + repeat("0, ", 300) + "1", "stop", ""},
		"a rule":                         {"Title\n" + repeat("=", 80), "stop", ""},
		"marks for ever":                 {repeat("!", 300), "", `"!" comes 300 times`},
	} {
		reply, got := answer(c.text, c.finish), ""
		if fault := repetition(reply, reply.Answer); fault != nil {
			got = fault.Detail
		}
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

// BenchmarkCheck shows that the cost of a byte does not grow with the text, even if it nearly loops.
func BenchmarkCheck(b *testing.B) {
	for _, size := range []int{100_000, 10_000_000} {
		for name, text := range map[string]string{
			"prose":      prose(1, size),
			"near-loops": strings.Repeat(strings.Repeat("round and round ", size/64)+".", 4),
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Check(answer(text, "stop"))
				}
			})
		}
	}
}
