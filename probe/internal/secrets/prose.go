package secrets

import "regexp"

// keyPrefixes start the keys of well-known services.
const keyPrefixes = `sk-|[sr]k_|gsk_|xai-|hf_|gh[opsu]_|github_pat_|glpat-|xox[a-z]-|AKIA|ASIA|AIza|ya29\.|eyJ`

// keyInText has a group for each way to tell a key in prose: by a name before it, its place in a URL, or its prefix.
var keyInText = regexp.MustCompile(`(?i:bearer|basic)\s+([\w.~+/=-]{8,})` +
	`|(?i:key|token|secret|passw(?:or)?d|credential|signature|sig|cookie|auth\w*)\\?["']?(?:\s*[:=]|\s+is)\s*\\?["']?` +
	`(?i:(?:bearer|basic)\s+)?([!#-&(-+\--\[\]-~]{6,})` +
	`|://[^\s/:@]+:([!-.0-?A-~]+)@` +
	`|\b((?:` + keyPrefixes + `)[\w.+/=-]{8,})`)

// MaskKeysInText overwrites what looks like a key, and keeps the text's length. It is for quotations from a prompt in
// a report, where hiding a harmless word costs little.
func MaskKeysInText(text string) string {
	masked := []byte(text)
	for _, match := range keyInText.FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			for i := match[group]; i < match[group+1]; i++ {
				masked[i] = '*'
			}
		}
	}
	return string(masked)
}
