"""Vocabularies: the bundled ones, users' files, and which model has which."""

from ltbias_gui.vocab.families import FAMILIES, credits
from ltbias_gui.vocab.identity import Architecture, Confidence, Identity
from ltbias_gui.vocab.matching import Guess, compare, rank_vocabularies
from ltbias_gui.vocab.names import identify_name, known_names, name_key
from ltbias_gui.vocab.search import search_tokens
from ltbias_gui.vocab.storage import NotInstalledError
from ltbias_gui.vocab.vocabularies import Vocabularies
from ltbias_gui.vocab.vocabulary import Vocabulary

__all__ = [
    "FAMILIES",
    "Architecture",
    "Confidence",
    "Guess",
    "Identity",
    "NotInstalledError",
    "Vocabularies",
    "Vocabulary",
    "compare",
    "credits",
    "identify_name",
    "known_names",
    "name_key",
    "rank_vocabularies",
    "search_tokens",
]
