package capture

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"tokbeat/probe/textfile"
	"tokbeat/replay/internal/printed"
)

// These list the names of columns, in lower case and with spaces between their words.
var (
	textColumns = []string{
		"text", "token text", "chunk text", "content", "delta", "token", "chunk", "piece", "data", "event", "payload",
	}
	streamColumns = []string{"request", "request id", "req id", "stream", "stream id", "run", "run id"}
	// countColumns may stand beside the times in a table that has no text.
	countColumns = []string{
		"", "i", "n", "index", "idx", "seq", "chunk", "token", "chunk index", "token index", "tokens", "bytes", "size",
	}
)

// A table is a CSV file with one chunk a row.
type table struct {
	delimiter  rune
	headerLine int
	names      []string
	isPadded   bool // A space follows each delimiter, and is no part of a text.

	time, text, stream int // the index of each column, or -1
	hasEvents          bool
	isOwnExport        bool
	err                error // why it cannot be read without more options
}

func newCSVReader(file io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = delimiter, true, -1
	return reader
}

// findTable looks for a header that names a column of times or of text, below any title.
func findTable(start string, options Options) (t table, isTable bool) {
	const maxHeaderLine = 10
	for number, rest := 1, start; number <= maxHeaderLine && rest != "" && !options.Lines; number++ {
		from := rest
		var line string
		if line, rest = textfile.CutLine(rest); strings.TrimSpace(line) == "" || strings.ContainsAny(line, "{}") {
			continue
		}
		delimiter := slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
			return strings.Count(line, string(a)) - strings.Count(line, string(b))
		})
		t = table{delimiter: delimiter, headerLine: number}
		if t.findColumns(from, options) {
			return t, true
		}
	}
	return t, false
}

// findColumns takes the text from the header on, and reports whether it is a table of times.
func (t *table) findColumns(text string, options Options) bool {
	reader := newCSVReader(&lineFeeder{lines: textfile.NewScanner(strings.NewReader(text))}, t.delimiter)
	t.names, _ = reader.Read()
	t.isPadded = len(t.names) > 1 && strings.HasPrefix(t.names[1], " ")
	t.names = t.withoutPadding(t.names)
	isNamedAsTime := func(name string) bool {
		parsed := parseTimeName(name)
		return name == options.TimeField && name != "" || parsed.isTime || parsed.isGap
	}
	namesTime := slices.ContainsFunc(t.names, isNamedAsTime)
	namesText := len(t.names) > 1 &&
		(t.firstColumn(textColumns, nil, false) >= 0 || options.TextField != "" && t.column(options.TextField) >= 0)
	if !namesTime && (!namesText || findTimestamp(strings.Join(t.names, " ")).isSurelyTime()) {
		return false
	}
	var rows [][]string
	for row, err := reader.Read(); err == nil && len(rows) < sampledLines; row, err = reader.Read() {
		rows = append(rows, t.withoutPadding(row))
	}
	t.isOwnExport = t.column("t_ms") >= 0 && t.column("tokens_estimated") >= 0
	times := t.findTimeColumns(rows, options.TimeField)
	t.time, t.stream = append(times, -1)[0], t.firstColumn(streamColumns, rows, false)
	if t.text = t.firstColumn(textColumns, rows, true); t.isOwnExport {
		t.time, t.text = t.column("t_ms"), t.column("text")
		return true
	}
	texts := cells(rows, t.text)
	t.hasEvents = slices.ContainsFunc(texts, func(text string) bool { return hasEvents([]string{text}) })
	isEventStreamTab := t.delimiter == '\t' && slices.ContainsFunc(texts, printed.StartsObject)
	switch {
	case isEventStreamTab, t.time < 0 && (!namesTime || !namesText || t.hasEvents || len(rows) == 0):
		return false
	case t.time < 0:
		t.err = errors.New("it is a table, but no column of it holds times; name one with --time-field")
		return true
	case len(times) > 1:
		t.err = fmt.Errorf("its columns %.40q and %.40q could each hold the chunks' times; name one with --time-field",
			t.names[times[0]], t.names[times[1]])
	}
	isOther := func(name string) bool {
		words := strings.Join(wordsOf(name), " ")
		if strings.Contains(words, "latency") { // With no text beside it, it is likely to be that of a whole request.
			return true
		}
		return !isNamedAsTime(name) && !slices.Contains(countColumns, words) && !slices.Contains(streamColumns, words)
	}
	switch named := t.column(options.TextField); {
	case t.hasEvents:
	case options.TextField != "" && named >= 0:
		t.text = named
	case options.TextField != "":
		t.err = fmt.Errorf("the table has no column %q, which --text-field names", options.TextField)
	case looksLikeChunks(texts, true):
	case options.TimeField == "" && (!namesTime || slices.ContainsFunc(t.names, isOther)):
		t.err = fmt.Errorf("%w: it is a table with times, but no column of it reads as a model's chunks.\n"+
			"Name the column of the text with --text-field, or for times alone name theirs with --time-field",
			ErrNoStream)
	default:
		t.text = -1
	}
	if options.TimeField != "" && !t.hasEvents && t.column(options.TimeField) != t.time {
		t.err = fmt.Errorf("the table has no column of times called %q, which --time-field names", options.TimeField)
	}
	return true
}

func (t *table) withoutPadding(row []string) []string {
	for i := 1; t.isPadded && i < len(row); i++ {
		if t.delimiter == '|' { // Markdown aligns its cells, so only quotes can keep a space there.
			row[i] = strings.TrimRight(row[i], " ")
		}
		row[i], _ = unquoteWhole(strings.TrimPrefix(row[i], " "))
	}
	return row
}

// groupedDigits matches a number that a spreadsheet has written with spaces between its thousands.
var groupedDigits = regexp.MustCompile(`^\d{1,3}(\pZ\d{3})+([.,]\d+)?$`)

// afterClock matches what a date may have after its clock: a zone, a year, and the zone's name in brackets.
var afterClock = regexp.MustCompile(`^[A-Z\d\s:+-]*(?:\(.*\))?$`)

// timeIn returns the time that a cell holds, or "". A clock may have any date around it, since that changes no gap.
func timeIn(cell string) string {
	if cell = strings.TrimSpace(cell); groupedDigits.MatchString(cell) {
		return strings.Join(strings.Fields(cell), "")
	}
	if onlyTime.MatchString(cell) {
		return cell
	} else if time := findTimestamp(cell); time.isClock() && afterClock.MatchString(time.rest) {
		return cell
	}
	return ""
}

func (t *table) column(name string) int {
	if exact := slices.Index(t.names, name); exact >= 0 {
		return exact
	}
	words := wordsOf(name)
	isNamed := func(header string) bool { return len(words) > 0 && slices.Equal(wordsOf(header), words) }
	return slices.IndexFunc(t.names, isNamed)
}

func cell(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return row[column]
}

// cells returns those of a column that are not empty.
func cells(rows [][]string, column int) (filled []string) {
	for _, row := range rows {
		if text := cell(row, column); text != "" {
			filled = append(filled, text)
		}
	}
	return filled
}

func holdsTimes(rows [][]string, column int) bool {
	filled := cells(rows, column)
	times := countWhere(filled, func(cell string) bool { return timeIn(cell) != "" })
	return isMost(times, len(filled)) && len(filled) >= len(rows)/3
}

// firstColumn returns the column with the earliest of the names, or -1. For text, one of numbers does not count.
func (t *table) firstColumn(names []string, rows [][]string, isText bool) int {
	for _, name := range names {
		for i, header := range t.names {
			if strings.Join(wordsOf(header), " ") == name && (!isText || !holdsTimes(rows, i)) {
				return i
			}
		}
	}
	return -1
}

// findTimeColumns returns the likeliest column of the chunks' times, or several if nothing tells them apart. It prefers
// the one that the user named, then names for times from one moment, then those for gaps, and then any other.
// A column that never changes, such as the request's start, comes last.
func (t *table) findTimeColumns(rows [][]string, named string) []int {
	var withUnit, times, gaps, others, constants []int
	for i, name := range t.names {
		if !holdsTimes(rows, i) {
			continue
		}
		filled := slices.DeleteFunc(cells(rows, i), func(cell string) bool { return timeIn(cell) == "" })
		parsed := parseTimeName(name)
		first := findTimestamp(filled[0])
		switch {
		case named != "" && i == t.column(named):
			return []int{i}
		case !parsed.mentionsTime && !first.isClock() && first.rank() != rankEpoch:
		case len(slices.Compact(filled)) == 1 && !parsed.isGap:
			constants = append(constants, i)
		case parsed.isTime && parsed.unit != "":
			withUnit = append(withUnit, i)
		case parsed.isTime:
			times = append(times, i)
		case parsed.isGap:
			gaps = append(gaps, i)
		default:
			others = append(others, i)
		}
	}
	if known := slices.Concat(withUnit, times, gaps); len(known) > 0 {
		return known[:1]
	} else if len(others) > 0 {
		return others
	}
	return constants[:min(len(constants), 1)]
}

// A lineFeeder gives a reader lines that end with LF, whatever the file's end with.
type lineFeeder struct {
	lines *bufio.Scanner
	edit  func(line string) string // may be nil
	rest  string
}

func (f *lineFeeder) Read(p []byte) (int, error) {
	if len(f.rest) == 0 {
		if !f.lines.Scan() {
			return 0, cmp.Or(f.lines.Err(), io.EOF)
		}
		if f.rest = f.lines.Text(); f.edit != nil {
			f.rest = f.edit(f.rest)
		}
		f.rest += "\n"
	}
	n := copy(p, f.rest)
	f.rest = f.rest[n:]
	return n, nil
}
