#!/usr/bin/env bash
# Makes tokbeat.gif from the real program, run in tmux. Needs tmux, and what render.sh needs.
set -euo pipefail
export LC_ALL=C.UTF-8
cd "$(dirname "$0")"
columns=100 rows=30
work=$(mktemp -d)
terminal() { tmux -u -S "$work/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT

go build -C ../.. -o "$work/tokbeat" .
terminal new -d -x $columns -y $rows 'sleep 600'
terminal set -g status off \; resize-window -x $columns -y $rows

holds=() # in hundredths of a second, for each frame
frame() {
	terminal capture-pane -e -p >"$work/screen.$(printf %03d ${#holds[@]})"
	holds+=("$1")
}
press() {
	terminal send-keys "${@:2}"
	sleep 0.5
	frame "$1"
}
# play runs a command at half speed, so that a slow machine still catches every frame.
play() {
	terminal respawn-pane -k "env -u CI -u NO_COLOR COLORTERM=truecolor $work/tokbeat $* --paused --speed 0.5"
	sleep 2
	terminal send-keys Space
	until terminal capture-pane -p | grep -q '■'; do
		sleep 0.23
		frame 12
	done
}

play demo
press 250 PageUp Up Up Down Down Down Down Down Down
press 250 2
press 250 w
press 250 0 T 3
press 300 7
play compare smooth bursty
frame 300

frames=()
for i in "${!holds[@]}"; do
	number=$(printf %03d "$i")
	./render.sh dark $columns $rows "$work/frame.$number.png" "$work/screen.$number"
	frames+=(-delay "${holds[i]}" "$work/frame.$number.png")
done
# One palette serves all frames, so that only changes are stored.
convert "$work"/frame.*.png +dither -colors 64 -unique-colors +append -colors 64 "$work/palette.gif"
convert "${frames[@]}" +dither -remap "$work/palette.gif" -layers Optimize tokbeat.gif
