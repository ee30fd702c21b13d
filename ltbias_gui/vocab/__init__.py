"""Vocabularies: the bundled ones, users' files, and which model has which."""

from ltbias_gui.vocab.families import FAMILIES, Family, credits, same_ids
from ltbias_gui.vocab.identity import Identity
from ltbias_gui.vocab.vocabularies import Choice, NotInstalledError, Vocabularies
from ltbias_gui.vocab.vocabulary import Vocabulary

__all__ = [
    "FAMILIES",
    "Choice",
    "Family",
    "Identity",
    "NotInstalledError",
    "Vocabularies",
    "Vocabulary",
    "credits",
    "same_ids",
]
