#!/usr/bin/env python3
"""Renders the built-in pairs in data/ from Debian's fonts.

Needs Pillow and the packages fonts-dejavu-core, fonts-cns11643-kai and fonts-wqy-microhei.
Each side becomes one black-and-white PNG with the glyphs one below another, in the order of the
lines of NAME.txt.
"""

import string
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

DATA = Path(__file__).resolve().parent.parent / "data"
FONTS = Path("/usr/share/fonts/truetype")
DEJAVU = FONTS / "dejavu/DejaVuSans-Bold.ttf"
KAI = FONTS / "cns11643/TW-Kai-98_1.ttf"
HEI = FONTS / "wqy/wqy-microhei.ttc"

# Glyphs are drawn this many times too large, so that a pixel's grey level is its share of ink.
OVERSAMPLING = 8

# Everyday characters, in themes of twenty.
HANZI = (
    "一二三四五六七八九十百千万半两个只本张次"
    "天地日月星云风雨雪山水火木金石河海花草林"
    "人男女父母子孩兄弟姐妹朋友家我你他们老师"
    "头手足口耳心身面眼牙马牛羊鸟鱼狗猫虫龙象"
    "上下左右前后里外中东西南北年今明早晚春秋"
    "大小多少高长新好美快慢冷热红黄白黑远近安"
    "来去出走跑飞坐看听说读写吃喝买开关住学爱"
    "书笔纸字文画歌车船路门窗桌床衣米饭茶菜果"
    "国城村校店电话工作名事物力气光声色时分点"
    "的是不有在和也都很这那什么为能会要想知道"
)


def draw(
    character: str, font: Path, em: int, canvas: tuple[int, int], baseline: int
) -> Image.Image:
    """Draws light ink on a canvas of (width, height), centred from left to right."""
    width, height = (OVERSAMPLING * length for length in canvas)
    face = ImageFont.truetype(font, OVERSAMPLING * em)
    left, _, right, _ = face.getbbox(character, anchor="ls")
    image = Image.new("L", (width, height))
    origin = ((width - left - right) / 2, OVERSAMPLING * baseline)
    ImageDraw.Draw(image).text(origin, character, fill=255, font=face, anchor="ls")
    return image


def letter(character: str) -> Image.Image:
    """Letters share a baseline, so that their heights tell them apart."""
    return draw(character, DEJAVU, em=24, canvas=(28, 28), baseline=21).reduce(OVERSAMPLING)


def hanzi(character: str, font: Path, size: tuple[int, int], em: tuple[int, int]) -> Image.Image:
    """Scales the em square to `em`, centres the ink, and shrinks it to leave a pixel's margin."""
    drawn_em = 64
    large = draw(character, font, drawn_em, canvas=(96, 96), baseline=72)
    ink = large.crop(large.getbbox())
    width, height = (
        min(round(length * target / drawn_em), OVERSAMPLING * (limit - 2))
        for length, target, limit in zip(ink.size, em, size, strict=True)
    )
    image = Image.new("L", (OVERSAMPLING * size[0], OVERSAMPLING * size[1]))
    corner = ((image.width - width) // 2, (image.height - height) // 2)
    image.paste(ink.resize((width, height), Image.Resampling.BILINEAR), corner)
    return image.reduce(OVERSAMPLING)


def save_strip(name: str, glyphs: list[Image.Image], least_ink: float) -> None:
    width, height = glyphs[0].size
    strip = Image.new("L", (width, height * len(glyphs)))
    for row, glyph in enumerate(glyphs):
        strip.paste(glyph, (0, row * height))
    levels = [0 if grey >= 255 * least_ink else 255 for grey in range(256)]
    strip.point(levels, "1").save(DATA / f"{name}.png", optimize=True)


def save_labels(name: str, characters: str) -> None:
    (DATA / f"{name}.txt").write_text("\n".join(characters) + "\n", encoding="utf-8")


def main() -> None:
    save_labels("letters", string.ascii_uppercase)
    save_strip("letters-a", [letter(c) for c in string.ascii_uppercase], 0.5)
    save_strip("letters-b", [letter(c) for c in string.ascii_lowercase], 0.5)
    save_labels("hanzi", HANZI)
    # Brush strokes are thin, so less ink is enough to keep a pixel.
    save_strip("hanzi-a", [hanzi(c, KAI, size=(40, 53), em=(43, 56)) for c in HANZI], 0.4)
    save_strip("hanzi-b", [hanzi(c, HEI, size=(40, 40), em=(38, 38)) for c in HANZI], 0.5)


if __name__ == "__main__":
    main()
