"""How often a bare id list is traced to the vocabulary that it was made in.

    python benchmarks/rank_vocabularies.py WORDS.txt [--lists 5]

Lists of several shapes are drawn from WORDS.txt, a word to a line, for each bundled family. The
first guess is right if it reads every id as the true vocabulary does. The baseline takes the
vocabulary in which most ids are English words.
"""

import argparse
import random
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from wordfreq import zipf_frequency

from ltbias_gui.files import Home
from ltbias_gui.vocab import FAMILIES, Vocabularies, compare, rank_vocabularies


def first_pieces(vocabulary, words):
    return [vocabulary.encode(" " + word)[0] for word in words]


def all_pieces(vocabulary, words):
    return [token for word in words for token in vocabulary.encode(" " + word)]


def all_forms_sorted(vocabulary, words):
    forms = [space + form for word in words for form in (word, word.title()) for space in ("", " ")]
    return sorted({ids[0] for ids in vocabulary.encode_many(forms)})


def count_words(vocabulary, ids):
    pieces = (vocabulary.piece(token).strip() for token in ids)
    return sum(p.isalpha() and len(p) > 2 and zipf_frequency(p, "en") > 2 for p in pieces)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("words", type=Path)
    parser.add_argument("--lists", type=int, default=5, help="for each family, shape and length")
    args = parser.parse_args()
    words, chance = args.words.read_text("utf-8").split(), random.Random(0)
    keys = [key for key, family in FAMILIES.items() if family.bundled]
    with tempfile.TemporaryDirectory() as folder:
        vocabularies = Vocabularies(Home.at(Path(folder)))
        load = vocabularies.read = cache(vocabularies.read)
        for shape in (first_pieces, all_pieces, all_forms_sorted):
            for length in (5, 20, 80):
                right = Counter()
                for key in keys * args.lists:
                    ids = shape(load(key), chance.sample(words, length))
                    guesses = {
                        "ltbias": rank_vocabularies(ids, vocabularies)[0].key,
                        "baseline": max(keys, key=lambda each: count_words(load(each), ids)),
                    }
                    for who, guess in guesses.items():
                        right[who] += not compare(ids, load(key), load(guess))
                shares = (f"{who} {n / len(keys) / args.lists:4.0%}" for who, n in right.items())
                print(f"{shape.__name__:17}{length:3} words ", *shares)


if __name__ == "__main__":
    main()
