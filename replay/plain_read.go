package replay

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// decodePlainRead decodes the line of an ordinary read, which is nearly every line, faster than encoding/json does.
// ok is false for any other line, and for one that the two parsers might read differently.
func decodePlainRead(text string) (line laterLine, ok bool) {
	ok = strings.HasPrefix(text, "{")
	gjson.Parse(text).ForEach(func(name, value gjson.Result) bool {
		switch isNumber := value.Type == gjson.Number && !math.IsInf(value.Num, 0); {
		case name.Str == "data" && value.Type == gjson.String:
			// The two parsers put this character in different places where half of a UTF-16 pair is missing.
			line.Data, ok = new(value.Str), ok && !strings.Contains(value.Str, "\uFFFD")
		case name.Str == "t_ms" && isNumber:
			line.At = new(value.Num)
		case name.Str == "lag_ms" && isNumber:
			line.Lag = value.Num
		case name.Str == "wire_bytes" && isNumber:
			size, err := strconv.Atoi(value.Raw)
			line.WireBytes, ok = size, ok && err == nil
		default:
			ok = false
		}
		return ok
	})
	// Validation comes last because it recurses, and by now the line is known to have nothing nested.
	return line, ok && line.Data != nil && utf8.ValidString(text) && gjson.Valid(text)
}
