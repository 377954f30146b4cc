"""Draws images/ and makes sounds/: `python -m stunecs.games.dungeon.make_art`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageColor

from .._synth import chime, fade, glide, jingle, loop, noise, roar, swell, write

INKS = {
    **{"k": "#14101c", "w": "#f4f0e6", "s": "#f0b890", "b": "#3f74d6", "B": "#284a9c"},
    **{"y": "#ffc857", "o": "#ff8a3c", "r": "#e5484d", "R": "#94283a", "g": "#6ccf6a"},
    **{"G": "#3a8a4c", "p": "#a883f0", "P": "#664aa8", "n": "#8a5a36", "e": "#9aa3b8"},
    **{"E": "#5c6480", "1": "#37324a", "2": "#302b42", "3": "#3f3954", "4": "#6a6288"},
    **{"5": "#4e4768", "6": "#221e30"},
}
# In each row: the hero, a slime, a bat, an ogre, a brazier and the stairs; then floors and walls.
SHEET = """
....BBBB.... ............ ............ .w........w. ............ 666666666666
...BbbbbB... ............ ............ .wRRRRRRRRw. ............ 6eeeeeeeeee6
..BbbbbbbB.. ............ P..........P ..RrrrrrrR.. ............ 6EEEEEEEEEE6
..BbsksksB.. ....GGGG.... PP..P..P..PP ..RykrrykR.. ............ 66eeeeeeee66
..BbsssssB.. ..GGggggGG.. PpP.PPPP.PpP .RRrrrrrrRR. .eeeeeeeeee. 66EEEEEEEE66
...BbbbbB.n. .GggwggggwG. PppPppppPppP RrRrwkkwrRrR .EkkkkkkkkE. 666EEEEEE666
..BbbbbbbByy .GggkggggkG. PppPyppyPppP RrrRrrrrRrrR ..EeeeeeeE.. 666555555666
.sBbbybbbsyy GggggggggggG .PPPppppPPP. RrrrRRRRrrrR ...EEEEEE... 666655556666
..BbbbbbbB.. GggggkkkgggG .P..PwwP..P. .RRrrrrrrRR. .....EE..... 666622226666
..BbbbbbbB.. GGggggggggGG .....PP..... ..RnnnnnnR.. .....EE..... 6666kkkk6666
..BBBBBBBB.. .GGGGGGGGGG. ............ ..RrR..RrR.. ...EEEEEE... 6666kkkk6666
...nn..nn... ............ ............ .RRRR..RRRR. ..kkkkkkkk.. 666666666666
111111111112 111111111112 444444444444 666666666666 ............ ............
131111111112 111111121112 555556555556 666666666666 ............ ............
111111111112 111111211112 555556555556 666666666666 ............ ............
111111111112 111112111112 666666666666 666666666666 ............ ............
111111111112 111112211112 556555556555 666666666666 ............ ............
111111131112 111111111112 556555556555 666666666666 ............ ............
111111111112 113111111112 666666666666 666666666666 ............ ............
111111111112 111111111112 555556555556 666666666666 ............ ............
111111111112 111111111312 555556555556 666666666666 ............ ............
111311111112 111111111112 666666666666 666666666666 ............ ............
111111111112 111111111112 556555556555 666666666666 ............ ............
222222222222 222222222222 222222222222 666666666666 ............ ............
"""
# The screens' nine-slices: a panel, a button, one with the focus, one pressed, and a hollow.
# Then an icon for each card.
SCREENS = """
kkkkkkkkkkkk .kkkkkkkkkk. .oyyyyyyyyo. .oooooooooo. .kkkkkkkkkk. ............ ............
keyEEEEEEyek k4444444444k oRRRRRRRRRRo okkkkkkkkkko kkkkkkkkkkk5 ............ ............
ky55555555yk k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5kkkkkk5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5k6666k5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5k6666k5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5k6666k5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5k6666k5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kE5kkkkkk5Ek k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
ky55555555yk k3333333333k yRRRRRRRRRRy oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
keyEEEEEEyek k2222222222k oRRRRRRRRRRo oRRRRRRRRRRo kkkkkkkkkkk5 ............ ............
kkkkkkkkkkkk .kkkkkkkkkk. .oooooooooo. .oooooooooo. .5555555555. ............ ............
...y.....y.. .....nn..... .......y.... ....eeee.... .....y...... ............ ...e..e..e..
..yy....yy.. ....kEEk.... ..y...yy..y. ..eebbbbee.. .y...y...y.. ...nnnn..... ..e..e..e...
..yoy...yoy. .....ee..... ...y.ywy.y.. .ebbwwbbbbe. ..y.....y... ...nssn..... ...e..e..e..
.yooy..yooy. ....eooe.... ....ywwyy... .ebwbbbbbbe. ....ooo..... w..nnnn..... ............
.yowy..yowy. ...eooooe... .....yyy.... ebbwbbbbbbbe ...oyyyo.... ww.nnnn..... .oyoooyoooo.
..oo....oo.. ..eoyooooe.. ...EE.y..y.. ebbbbbbbbbbe yy.oywyo.yy. wwwnnnn..... wwwwwwwwwwww
..k.....k... .eoyoooooor. ..EeeE...... ebbbbbbbbbBe ...oyyyo.... .wwnnnn..... nnnnnnnnnnnn
.www...www.. .eoyoooorre. .EeweeE..... ebbbbbbbbbBe ....ooo..... ...nnnnnn... nsnnnnnnnnnn
.wwe...wwe.. .eooooorrre. EeeeeEEE.... .ebbbbbbbBe. ..y.....y... ...nnnnnsnn. .nsnnnnnnnn.
.wwe...wwe.. .eorrrrrrre. EeeEEE5E.... .ebbbbbBBBe. .y...y...y.. ...nnnnnnnnn ..nnnnnnnn..
.wwe...wwe.. ..errrrrre.. .EEE55E..... ..eeBBBBee.. .....y...... ...nnnnnnnnn ....nnnn....
EEEEE.EEEEE. ...eeeeee... ..EEEE...... ....eeee.... ............ ...ee.eeeeee ...nnnnnn...
"""
CHORDS = [(-19, -12, -4), (-23, -11, -4), (-21, -14, -5), (-24, -12, -8)]
SOUNDS = {
    "zap": 0.5 * glide(1300, 500, 0.09),
    "squish": 0.6 * glide(420, 120, 0.12) + 0.4 * noise(0.12, 1500) * fade(0.12),
    "hurt": glide(260, 70, 0.3) + 0.5 * noise(0.3, 900) * fade(0.3),
    "flare": 0.8 * noise(0.5, 1400) * fade(0.5) + 0.5 * glide(90, 400, 0.5),
    "kindle": jingle([0, 7, 12, 19], each=0.07),
    "ready": 0.4 * chime(1320, 0.15),
    "fire": 0.5 * roar(500),
    "depths": 0.6 * loop(20, [(5 * bar - 2, swell(chord, 9)) for bar, chord in enumerate(CHORDS)]),
}


def draw(sheet: str) -> Image.Image:
    rows = [row.replace(" ", "") for row in sheet.split("\n") if row]
    pixels = [[ImageColor.getcolor(INKS.get(c, "#0000"), "RGBA") for c in row] for row in rows]
    return Image.fromarray(np.array(pixels, np.uint8))


if __name__ == "__main__":
    for name, sheet in (("figures", SHEET), ("screens", SCREENS)):
        draw(sheet).save(Path(__file__).with_name("images") / f"{name}.png")
    write(__file__, SOUNDS)
