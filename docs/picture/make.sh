#!/usr/bin/env bash
# Makes tokbeat.gif from the real program, run in tmux. Needs tmux, and what render.sh needs.
set -euo pipefail
export LC_ALL=C.UTF-8
cd "$(dirname "$0")"
columns=100 rows=28
work=$(mktemp -d)
terminal() { tmux -u -S "$work/socket" "$@"; }
trap 'terminal kill-server; rm -rf "$work"' EXIT

go build -C ../.. -o "$work/tokbeat" .
# At half speed, so that a slow machine still catches every frame.
terminal new -d -x $columns -y $rows "env -u CI -u NO_COLOR COLORTERM=truecolor $work/tokbeat demo --paused --speed 0.5"
terminal set -g status off \; resize-window -x $columns -y $rows
sleep 2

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

terminal send-keys Space
until terminal capture-pane -p | grep -q '■'; do
	sleep 0.23
	frame 12
done
press 300 PageUp Up Up Down Down Down Down Down Down
press 300 2
press 120 L
press 200 L
press 350 t

./render.sh dark $columns $rows "$work/all.png" "$work"/screen.*
convert "$work/all.png" -crop "1x${#holds[@]}@" +repage "$work/frame.%03d.png"
frames=()
for i in "${!holds[@]}"; do
	frames+=(-delay "${holds[i]}" "$work/frame.$(printf %03d "$i").png")
done
convert "$work/all.png" +dither -colors 64 "$work/palette.gif" # one for all frames, so that only changes are stored
convert "${frames[@]}" +dither -remap "$work/palette.gif" -layers Optimize tokbeat.gif
