#!/usr/bin/env bash
# Turns screens from `tmux capture-pane -e -p` into one PNG, the screens one below the other.
# Usage: render.sh dark|light COLUMNS ROWS OUT.png SCREEN...
# Needs aha, chromium, ImageMagick and the DejaVu fonts.
set -euo pipefail
export LC_ALL=C.UTF-8
look=$1 columns=$2 rows=$3 out=$4
shift 4

paper='#14171c' ink='#d9dee5'
[[ $look == light ]] && paper='#ffffff' ink='#1f2328'
cell_width=9 cell_height=17 margin=12
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
	echo "<meta charset=utf-8><style>body{margin:0;background:$paper;color:$ink}
		pre{margin:0;padding:${margin}px;height:$((rows * cell_height))px;font:15px/${cell_height}px 'DejaVu Sans Mono'}
		i{font-style:normal;display:inline-block;width:${cell_width}px;height:${cell_height}px;vertical-align:top}</style>"
	for screen in "$@"; do
		# A glyph from a fallback font must still take exactly one cell.
		printf '<pre>\n%s</pre>' "$(aha --no-header <"$screen" | perl -CS -pe 's/([\x{2000}-\x{28ff}])/<i>$1<\/i>/g')"
	done
} >"$work/screens.html"

width=$((columns * cell_width + 2 * margin)) height=$(($# * (rows * cell_height + 2 * margin)))
sandbox=()
((EUID == 0)) && sandbox=(--no-sandbox)
chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update \
	--disable-sync --disable-lcd-text --hide-scrollbars "${sandbox[@]}" --user-data-dir="$work/profile" \
	--window-size="$width,$((height + 200))" --screenshot="$work/all.png" "file://$work/screens.html" >/dev/null 2>&1
convert "$work/all.png" -crop "${width}x$height+0+0" +repage "$out"
