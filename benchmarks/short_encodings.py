"""How often a short list in a legacy encoding or UTF-16 is read right.

    python benchmarks/short_encodings.py

Each list is drawn from the language's clichés, has a character outside ASCII, and is saved with
Windows line ends. The words below are model-labelled.
"""

import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from benchmarks.aim import SHARED
from ltbias_gui.errors import LtbiasError
from ltbias_gui.text.decoding import decode

LISTS = SHARED / "lists" / "languages"
LENGTHS = (3, 10, 20)
DRAWS = 50
WORDS = {
    "en": "smirk,ozone,couldn’t help but,café,fiancée,déjà vu,—,…,“mine”,naïve,façade,padded,orbs,"
    "tapestry,shivers down,a testament to,barely above a whisper,Élise,glint,husky,purr,delve",
    "pl": "szepnęła,dreszcz,uśmiech,westchnął,błysk w oku,nagle,głęboki oddech,serce zabiło,cień,"
    "zmrużył oczy,iskra,napięcie,mruknął,łagodnie,pożądanie,wzrok,cisza,drżący głos,zapach,mrok",
    "cs": "zašeptala,mráz po zádech,úsměv,náhle,jiskra v očích,povzdechl,hluboký nádech,srdce,stín,"
    "napětí,jemně,touha,pohled,ticho,chvějící se hlas,vůně,přimhouřil oči,zamručel,šero,tajemný",
    "zh-hant": "彷彿,似乎,頓時,不禁,一絲,微微,緩緩,嘴角勾起,深吸一口氣,不易察覺,指節泛白,眼中閃過,"
    "心頭一震,命運的齒輪,低語,顫抖,溫柔,輕聲,凝視,沉默",
}
SAVED = (
    *(("cp1252", language) for language in ("en", "de", "fr", "es")),
    ("cp1250", "pl"),
    ("cp1250", "cs"),
    ("cp1251", "ru"),
    ("gbk", "zh"),
    ("cp932", "ja"),
    ("big5", "zh-hant"),
    *((encoding, language) for encoding in ("utf-16", "utf-16-le") for language in ("en", "zh")),
)


def draws(language, length):
    if language in WORDS:
        words = WORDS[language].split(",")
    else:
        words = (LISTS / f"{language}.txt").read_text("utf-8").splitlines()
    chance, texts = random.Random(0), []
    while len(texts) < DRAWS:
        text = "".join(f"{word}\r\n" for word in chance.sample(words, min(length, len(words))))
        texts += [] if text.isascii() else [text]
    return texts


def is_right(text, encoding):
    try:
        return decode(text.encode(encoding), "list").text == text
    except LtbiasError:
        return False


def main():
    print(f"Right of {DRAWS}, at {LENGTHS} lines")
    for encoding, language in SAVED:
        right = [sum(is_right(text, encoding) for text in draws(language, n)) for n in LENGTHS]
        print(f"{encoding:10} {language:8}", *(f"{count:3}" for count in right))


if __name__ == "__main__":
    main()
