"""Finding a profile's clichés, and misspelt words, in what a model wrote."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from ltbias_gui.plan.result import EntryPlan, Plan
from ltbias_gui.profile import Mode
from ltbias_gui.text.languages import LANGUAGES
from ltbias_gui.text.words import WORD, fold, is_unspaced

Inflections = Callable[[str], Iterable[str]]
Span = tuple[int, int]

_LETTER = r"[^\W\d_]"
_NO_SPELLING = ("zh", "ja", "ko")
"""wordfreq needs extra programs to split these into words."""


def no_inflections(word: str) -> tuple[str, ...]:
    return ()


def find_cliches(plan: Plan, texts: Iterable[str], inflections: Inflections) -> list[list[Span]]:
    """For each text, where the entries with a negative bias are, whether or not the plan could
    reach them."""
    texts = list(texts)
    # Only what occurs at all is compiled: a profile can hold 100,000 entries.
    everything = " ".join(fold("\0".join(texts)).split())
    patterns = {
        _pattern(form, planned.entry.mode): len(form)
        for planned in plan.entries
        if planned.entry.bias < 0
        for form in _forms(planned, plan, inflections)
        if form and " ".join(fold(form).split()) in everything
    }
    longest_first = sorted(patterns, key=lambda pattern: (-patterns[pattern], pattern))
    finder = re.compile("|".join(longest_first) or "(?!)")
    return [[match.span() for match in finder.finditer(text)] for text in texts]


def _forms(planned: EntryPlan, plan: Plan, inflections: Inflections) -> Iterator[str]:
    entry = planned.entry
    if entry.mode is Mode.IDS:
        groups = [entry.ids] if entry.sequence else [(token,) for token in planned.tokens]
        yield from (plan.vocabulary.decode(group).strip() for group in groups)
    elif entry.mode is Mode.WORD:
        yield from planned.stems
        if entry.inflect:
            yield from inflections(fold(entry.text.strip()))
    else:
        yield entry.text if entry.mode is Mode.CONTAINING else entry.text.strip()


def _pattern(form: str, mode: Mode) -> str:
    if mode is Mode.CONTAINING:
        return re.escape(form)
    pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, form.split())))
    if not is_unspaced(form):
        # Not \b: roleplay puts _underscores_ round words.
        pattern = f"(?<!{_LETTER})" * form[0].isalpha() + pattern
        pattern += f"(?!{_LETTER})" * form[-1].isalpha()
    return f"(?i:{pattern})" if mode is Mode.WORD else pattern


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return sum((len(run) + 1) // 2 if is_unspaced(run) else 1 for run in WORD.findall(text))


def checks_spelling(language: str) -> bool:
    return language in LANGUAGES and language not in _NO_SPELLING


def find_misspelt(text: str, language: str, prompt: str = "") -> list[Span]:
    """Words that wordfreq has never seen. One with a capital may be a name, and is let through."""
    if not checks_spelling(language):
        return []
    from wordfreq import word_frequency

    given = set(WORD.findall(fold(prompt)))
    return [
        match.span()
        for match in WORD.finditer(text)
        if match[0].islower()
        and match.end() < len(text)  # the token limit may have cut the last word short
        and (word := fold(match[0])) not in given
        and not word_frequency(word, language)
        and not word_frequency(word.removesuffix("'s"), language)
    ]
