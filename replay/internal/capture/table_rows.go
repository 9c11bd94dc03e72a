package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/textfile"
)

// read returns the table's streams. Cells that hold whole events are read as the lines of a log.
func (t table) read(file io.Reader, options Options) ([]probe.Trace, error) {
	if t.err != nil {
		return nil, t.err
	}
	if parseTimeName(t.names[t.time]).isGap {
		options.TimeKind = cmp.Or(options.TimeKind, sinceLineBefore)
	}
	if t.isOwnExport {
		return t.readOwnExport(file, options)
	} else if t.hasEvents {
		return t.readEvents(file, options)
	}
	var chunks chunkList
	err := t.eachRow(file, &chunks.skipped, func(line int, row []string, time string) error {
		_, err := chunks.add(cell(row, t.stream), line, findTimestamp(time), cell(row, t.text))
		return err
	})
	if err != nil {
		return nil, err
	}
	recognised := fmt.Sprintf("a table with one chunk a row, timed by its column %q", t.names[t.time])
	if t.text >= 0 {
		recognised += fmt.Sprintf(", with the text in %q", t.names[t.text])
	}
	return chunks.traces(recognised+"; --time-field and --text-field overrule that", options)
}

// eachRow visits the rows with their times, which it writes with the unit that the column's name gives. A time may be
// missing. Rows with anything else in its place are skipped below the table, as totals are, and refused within it.
func (t table) eachRow(file io.Reader, skipped *tally, visit func(line int, row []string, time string) error) error {
	lines := textfile.NewScanner(file)
	for range t.headerLine {
		lines.Scan()
	}
	reader, name := newCSVReader(&lineFeeder{lines: lines}, t.delimiter), parseTimeName(t.names[t.time])
	var noTime error
	for isFirst := true; ; {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		line, row = line+t.headerLine, t.withoutPadding(row)
		if last := len(t.names) - 1; t.text == last && len(row) > len(t.names) { // The text has a delimiter, unquoted.
			row = append(row[:last], strings.Join(row[last:], string(t.delimiter)))
		}
		written := strings.TrimSpace(cell(row, t.time))
		time := timeIn(written)
		if time == "" && isFirst && name.isGap { // The first chunk has no gap before it.
			time = "0"
		}
		switch {
		case strings.Trim(strings.Join(row, ""), " \t-:") == "", slices.Equal(row, t.names):
			continue
		case time == "" && (written != "" || cell(row, t.text) == "" && !t.isOwnExport || len(row) < len(t.names)):
			if skipped.add(line); written != "" && len(row) == len(t.names) {
				noTime = cmp.Or[error](noTime, LineError{line, fmt.Errorf("%.40q is no time; mend the cell", written)})
			}
			continue
		case noTime != nil && time != "":
			return noTime
		case time != "" && isDigit(time[len(time)-1]) && !strings.Contains(time, ":"):
			time += name.unit
		}
		if isFirst = false; noTime == nil {
			if err := visit(line, row, time); err != nil {
				return err
			}
		}
	}
}

func (t table) readEvents(file io.Reader, options Options) ([]probe.Trace, error) {
	options.TimeField = ""
	log := logCollector{scanner: lineScanner{Options: options}, excerpt: &curl.Excerpt{}}
	err := t.eachRow(file, &log.skipped, func(line int, row []string, time string) error {
		return log.addLine(numberedLine{number: line, text: time + " " + cell(row, t.text)})
	})
	if err != nil {
		return nil, err
	}
	traces, err := log.traces()
	addRequest(traces, log.excerpt.String())
	return traces, err
}

// readOwnExport reads what tokbeat export --format csv writes of one stream.
func (t table) readOwnExport(file io.Reader, options Options) ([]probe.Trace, error) {
	kind, tokens, isEstimated := t.column("kind"), t.column("tokens"), t.column("tokens_estimated")
	var chunks chunkList
	var first []string
	err := t.eachRow(file, &chunks.skipped, func(line int, row []string, time string) error {
		if first == nil {
			first = row
		}
		e, err := chunks.add("", line, findTimestamp(time), withoutFormulaGuard(cell(row, t.text)))
		if err != nil {
			return err
		}
		item := &probe.Item{Kind: strings.ToLower(strings.TrimSpace(cell(row, kind)))}
		count, _ := strconv.ParseFloat(strings.TrimSpace(strings.Replace(cell(row, tokens), ",", ".", 1)), 32)
		switch {
		case count >= 1 && !isChunkKind(item.Kind):
			return LineError{line, fmt.Errorf("a row with tokens cannot be of the kind %.40q", item.Kind)}
		case isChunkKind(item.Kind) && count < 1 && e.text == "":
			item.Kind = kindMeta // It is an empty event of a chunk's kind.
		case strings.EqualFold(strings.TrimSpace(cell(row, isEstimated)), "false"):
			item.Tokens = int(min(count, math.MaxInt32))
		}
		chunks.items[e] = item
		return nil
	})
	if err != nil {
		return nil, err
	}
	origin, clock := probe.Origin(cell(first, t.column("origin"))), probe.Clock(cell(first, t.column("clock")))
	if origin == probe.OriginRequest || origin == probe.OriginProcess {
		options.TimeKind = SinceRequest
	}
	options.TimeKind = cmp.Or(options.TimeKind, sinceFixedMoment)
	traces, err := chunks.traces("tokbeat's own CSV, which lacks the request and the server's own figures", options)
	for i := range traces {
		header := &traces[i].Header
		if header.Clock == probe.ClockLine && clock == probe.ClockServer {
			header.Clock = clock
		}
		if header.Origin == probe.OriginRequest && origin == probe.OriginProcess {
			header.Origin = origin
		}
	}
	return traces, err
}

func isChunkKind(kind string) bool {
	return slices.Contains([]string{probe.KindAnswer, probe.KindReasoning, probe.KindTool}, kind)
}

// withoutFormulaGuard removes the apostrophe that the export puts before a text that a spreadsheet would evaluate.
func withoutFormulaGuard(text string) string {
	rest, isGuarded := strings.CutPrefix(text, "'")
	if isGuarded && strings.IndexAny(strings.TrimSpace(rest), "=+-@＝＋－＠") == 0 {
		return rest
	}
	return text
}
