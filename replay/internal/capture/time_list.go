package capture

import (
	"cmp"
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
var timeListStart = regexp.MustCompile(`^\s*(?:` + "```\\w*" + `\s+)?` +
	`([A-Za-z_][A-Za-z_ ()-]*[=:] ?)?(?:array\()?(\[)\s*[(\[]?\s*` +
	`(?:[\w.]+\(\d|['"]\d[\d:.,TZ +-]+['"],|\d[\d.e-]*,(?:\s|\d[\d.e-]*,))`)

var errTimeList = errors.New("it starts as a list of times, but is cut or holds something else")

// startsTimeList leaves out lines that each have a time in brackets, such as "[09:15:02,400] a".
func startsTimeList(start string) bool {
	const enoughBytes = 200
	const maxBytesAfter = 100 // More lines than that show a log, whose first line only happens to have a list.
	end := strings.Index(start, "]\n")
	isAlone := end < 0 || len(start)-end <= maxBytesAfter || strings.HasPrefix(strings.TrimSpace(start), "[")
	return isAlone && timeListStart.MatchString(start[:min(len(start), enoughBytes)])
}

// readTimeList reads a list of times as JSON, Python or Node has it. An element may also be a time and a text.
func readTimeList(file io.Reader, options Options) ([]probe.Trace, error) {
	content, err := textfile.Read(file, maxLineBytes)
	if err != nil {
		return nil, err
	}
	match := timeListStart.FindStringSubmatchIndex(content)
	start, label := match[4], parseTimeName(content[max(0, match[2]):max(0, match[3])])
	if label.isGap {
		options.TimeKind = cmp.Or(options.TimeKind, sinceLineBefore)
	}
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
		time := findTimestamp(timeText(label.unit, when))
		if !time.exists() || when.Num < 0 || text.Type > gjson.String {
			err = errTimeList
		} else {
			_, err = chunks.add("", chunks.count+1, time, text.Str)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	return chunks.traces("a list of times, with one element for each chunk", options)
}
