#!/usr/bin/env bash
# Makes the pictures of walkthrough.md from the real program, run in tmux. Needs tmux, and what render.sh needs.
# Usage: walkthrough.sh JERKY.har CURED.har SERVER PROXY
# SERVER and PROXY are each a recording, or a URL to which the request in JERKY.har is sent.
set -euo pipefail
export LC_ALL=C.UTF-8
if (($# != 4)); then
	echo "usage: $0 JERKY.har CURED.har SERVER PROXY" >&2
	exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
columns=90 rows=24
work=$(mktemp -d)
terminal() { tmux -u -S "$work/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT

terminal new -d -x $columns -y $rows 'sleep 600'
terminal set -g status off \; resize-window -x $columns -y $rows
go build -C "$here/../.." -o "$work/tokbeat" .

# The files get the names that the page uses, since the screen shows them.
cp "$1" "$work/jerky.har"
cp "$2" "$work/cured.har"
take() {
	if [[ -f $1 ]]; then
		cp "$1" "$work/$2"
	else
		"$work/tokbeat" ask --from "$work/jerky.har" --url "$1" --record "$work/$2" >/dev/null
	fi
}
take "$3" direct.jsonl
take "$4" proxied.jsonl

# picture NAME ARGUMENTS… plays a command to its end, which the screen shows as ■.
picture() {
	terminal respawn-pane -k -c "$work" "env -u CI -u NO_COLOR COLORTERM=truecolor ./tokbeat ${*:2} --speed max"
	for _ in {1..30}; do
		sleep 1
		terminal capture-pane -e -p >"$work/screen"
		grep -q '■' "$work/screen" && break
	done
	grep -q '■' "$work/screen"
	"$here/render.sh" dark $columns $rows "$work/full.png" "$work/screen"
	convert "$work/full.png" +dither -colors 48 -strip "PNG8:$here/walkthrough-$1.png"
}
picture har replay jerky.har
picture findings replay jerky.har --view findings
picture hop compare direct.jsonl proxied.jsonl
picture cured compare jerky.har cured.har
