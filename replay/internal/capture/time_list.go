package capture

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
	"tokbeat/replay/internal/printed"
)

// timeListStart matches a printed list up to its second element. Its first is a time, or a time and a text in brackets.
var timeListStart = regexp.MustCompile(`^\s*(?:` + "```\\w*" + `\s+)?(?:\w+ ?[=:] ?)?(\[)\s*[(\[]?\s*` +
	`(?:[\w.]+\(\d|['"]\d[\d:.,TZ +-]+['"],|\d[\d.e-]*,(?:\s|\d[\d.e-]*,))`)

var errTimeList = errors.New("it starts as a list of times, but is cut or holds something else")

// startsTimeList leaves out lines that each have a time in brackets, such as "[09:15:02,400] a".
func startsTimeList(start string) bool {
	const enoughBytes = 200
	return timeListStart.MatchString(start[:min(len(start), enoughBytes)])
}

// readTimeList reads a list of times as JSON, Python or Node has it. An element may also be a time and a text.
func readTimeList(file io.Reader, options Options) ([]probe.Trace, error) {
	content, err := textfile.Read(file, maxLineBytes)
	if err != nil {
		return nil, err
	}
	start := timeListStart.FindStringSubmatchIndex(content)[2]
	list := printed.Parse(strings.NewReplacer("\r", " ", "\n", " ").Replace(content[start:]), nil)
	if !list.IsWhole || list.IsAbridged {
		return nil, errTimeList
	}
	var chunks chunkList
	gjson.Parse(list.JSON).ForEach(func(_, element gjson.Result) bool {
		when, text := element, gjson.Result{}
		if element.IsArray() {
			when, text = element.Get("0"), element.Get("1")
		}
		if time := findTimestamp(timeText("", when)); !time.exists() || text.Exists() && text.Type > gjson.String {
			err = errTimeList
		} else {
			_, err = chunks.add("", chunks.count+1, time, text.Str)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	return chunks.traces("a list of times, whose elements are counted here as lines", options)
}
