package capture

// documentImporters read the files that are one JSON or YAML document, or a series of one tool's records.
var documentImporters []importer
