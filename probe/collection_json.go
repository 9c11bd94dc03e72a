package probe

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
)

// BriefJSON is the report as a collection lists it: without its events, its text and other tools' figures.
func (r *Report) BriefJSON() ([]byte, error) {
	return json.Marshal(struct {
		*reportFields
		Marks   []markJSON `json:"marks"`
		Verdict Verdict    `json:"verdict"`

		// These hide the report's fields of the same names, and are themselves left out for being nil.
		Answer    *string `json:"answer,omitempty"`
		Reasoning *string `json:"reasoning,omitempty"`
		Tools     *string `json:"tools,omitempty"`
	}{reportFields: (*reportFields)(r), Marks: r.marksJSON(), Verdict: r.Verdict()})
}

// rowJSON opens each stream's object. A stream that is Unavailable has nothing more.
type rowJSON struct {
	Name        string   `json:"name"`
	Number      int      `json:"number"`
	Start       *float64 `json:"start_ms"`
	Unavailable string   `json:"unavailable,omitempty"`
}

// WriteJSON writes what tokbeat prints with --json, one stream at a time. Each write holds whole characters.
// The function brief returns the BriefJSON of a row's report, or nil if the stream could no longer be opened.
func (r *CollectionReport) WriteJSON(to io.Writer, brief func(Row) ([]byte, error)) error {
	const indent = "  "
	collection, err := json.MarshalIndent(r, indent, indent)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	fmt.Fprintf(&text, "{\n  \"schema\": %d,\n  \"collection\": %s,\n  \"streams\": [", Schema, collection)
	for i, row := range r.Rows {
		object, err := row.joinJSON(brief)
		if err != nil {
			return err
		}
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + indent + indent)
		if err := json.Indent(&text, object, indent+indent, indent); err != nil {
			return err
		}
		if _, err := text.WriteTo(to); err != nil {
			return err
		}
	}
	text.WriteString("\n  ]\n}\n")
	_, err = text.WriteTo(to)
	return err
}

// joinJSON makes one object of the row's own fields and those of its report.
func (r Row) joinJSON(brief func(Row) ([]byte, error)) ([]byte, error) {
	report, err := brief(r)
	if err != nil {
		return nil, err
	}
	fields := rowJSON{Name: r.Entry.Name, Number: r.Entry.ID, Start: nullUnless(r.Start.Known, r.Start.Value)}
	if len(report) == 0 {
		fields.Unavailable = "the stream can no longer be opened"
		return json.Marshal(fields)
	}
	own, err := json.Marshal(fields)
	return fmt.Appendf(nil, "%s,%s", bytes.TrimSuffix(own, []byte("}")), report[len("{"):]), err
}
