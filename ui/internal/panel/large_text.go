package panel

import (
	"strings"
	"sync"
	"unicode"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// largeLetters has each character of the large type above its drawing, which is five pixels high.
var largeLetters = []string{`
0   1   2   3   4   5   6   7   8   9   . ~     >   -   :
### .#. ### ### #.# ### ### ### ### ### . ..... #.. ... .
#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . .##.# .#. ... #
#.# .#. ### .## ### ### ### ..# ### ### . #.##. ..# ### .
#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# . ..... .#. ... #
### ### ### ### ..# ### ### ..# ### ### # ..... #.. ... .`, `
A   B   C   D   E   F   G    H   I   J   K   L   M
.#. ##. .## ##. ### ### .### #.# ### ..# #.# #.. #...#
#.# #.# #.. #.# #.. #.. #... #.# .#. ..# #.# #.. ##.##
### ##. #.. #.# ##. ##. #.## ### .#. ..# ##. #.. #.#.#
#.# #.# #.. #.# #.. #.. #..# #.# .#. #.# #.# #.. #...#
#.# ##. .## ##. ### #.. .### #.# ### .#. #.# ### #...#`, `
N    O    P   Q    R   S   T   U    V   W     X   Y   Z
#..# .##. ##. .##. ##. .## ### #..# #.# #...# #.# #.# ###
##.# #..# #.# #..# #.# #.. .#. #..# #.# #...# #.# #.# ..#
#.## #..# ##. #..# ##. .#. .#. #..# #.# #.#.# .#. .#. .#.
#..# #..# #.. #.#. #.# ..# .#. #..# #.# ##.## #.# .#. #..
#..# .##. #.. .#.# #.# ##. .#. .##. .#. #...# #.# .#. ###`,
}

const pixelsHigh = 5

// largeType gives the rows of pixels of each character.
var largeType = sync.OnceValue(func() map[rune][pixelsHigh]string {
	drawings := map[rune][pixelsHigh]string{' ': {"..", "..", "..", "..", ".."}}
	for _, sheet := range largeLetters {
		lines := strings.Split(strings.TrimSpace(sheet), "\n")
		for i, name := range strings.Fields(lines[0]) {
			var drawing [pixelsHigh]string
			for row := range drawing {
				drawing[row] = strings.Fields(lines[1+row])[i]
			}
			drawings[rune(name[0])] = drawing
		}
	}
	return drawings
})

// largeTextRows is the height of largeText.
func largeTextRows(size int) int { return (pixelsHigh*size + 1) / 2 }

// largeText draws digits and capitals in blocks. Each pixel is size columns wide and size half rows high, which is
// about square. Any other character is drawn as a dash, as an unknown figure is.
func largeText(text string, size int) []string {
	var pixels [pixelsHigh]string
	for _, r := range text {
		drawing, isDrawn := largeType()[unicode.ToUpper(r)]
		if !isDrawn {
			drawing = largeType()['-']
		}
		for row := range pixels {
			pixels[row] += drawing[row] + "."
		}
	}
	// An odd half row is left blank at the top, so that the text stands on the same line as small text beside it.
	blankHalves := pixelsHigh * size % 2
	isSet := func(half, column int) int {
		if half -= blankHalves; half >= 0 && pixels[half/size][column/size] == '#' {
			return 1
		}
		return 0
	}
	lines := make([]string, largeTextRows(size))
	for row := range lines {
		var line strings.Builder
		for column := range max(0, len(pixels[0])-1) * size {
			line.WriteString([...]string{" ", "▀", "▄", "█"}[isSet(2*row, column)+2*isSet(2*row+1, column)])
		}
		lines[row] = line.String()
	}
	return lines
}

// largeFigure writes a number and its unit for the inside of a box of some width. It always takes the rows of its size.
// If the figure would not fit, it breaks the unit in two, and then uses a smaller type.
func largeFigure(ink theme.Ink, figure string, size, boxWidth int) []string {
	number, unit, _ := strings.Cut(figure, " ")
	padded := func(lines []string) []string {
		return append(layout.Fill(nil, largeTextRows(size)-len(lines)), lines...)
	}
	for smaller := size; smaller > 0; smaller-- {
		for _, unitRows := range [][]string{{unit}, strings.Split(strings.Replace(unit, "/", "\n/", 1), "\n")} {
			lines := largeText(number, smaller)
			if layout.Width(lines[0]+" "+unitRows[0]) > boxWidth-layout.BoxLineOverhead {
				continue
			}
			for i, line := range lines {
				if lines[i] = ink.Paint(line); len(lines)-i <= len(unitRows) {
					lines[i] += " " + emphasise(ink, unitRows[len(unitRows)-len(lines)+i])
				}
			}
			return padded(lines)
		}
	}
	return padded([]string{emphasise(ink, figure)})
}
