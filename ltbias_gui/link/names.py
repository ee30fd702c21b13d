"""The rules for models' names, in the form that the extension's names.js runs."""

from __future__ import annotations

from collections.abc import Mapping

from ltbias_gui.link.data import NameRule, Names, NameSection
from ltbias_gui.vocab import FAMILIES, Vocabularies, name_rules, names
from ltbias_gui.vocab.name_rules import Flag, Rule, Section


def tokenizer_id(vocabularies: Vocabularies, key: str) -> str:
    """The same for a family, its finetunes, and another family with the same ordinary ids."""
    header = vocabularies.storage.header(key)
    if family := FAMILIES.get(header.family or "" if header else key):
        return family.fingerprint or family.id
    return header.fingerprint if header else key


def for_script(vocabularies: Vocabularies, taught: Mapping[str, str]) -> Names:
    return Names(
        patterns={
            "packaging": names.PACKAGING.pattern,
            "nameless": names.NAMELESS.pattern,
            "version": names.VERSION_DOT.pattern,
            "size": name_rules.SIZE.pattern,
        },
        sections=[
            NameSection(
                api_only=section is Section.OWN_API,
                groups=[
                    [_rule(vocabularies, rule) for rule in rules]
                    for rules in name_rules.groups(section)
                ],
            )
            for section in names.ORDER
        ],
        taught={name: tokenizer_id(vocabularies, key) for name, key in taught.items()},
    )


def _rule(vocabularies: Vocabularies, rule: Rule) -> NameRule:
    key = rule.family or vocabularies.storage.downloaded(rule.repo)
    unlike_ours = Flag.OTHER if Flag.OTHER in rule.flags else ""
    return NameRule(
        sizes=sorted(rule.sizes),
        owners=[pattern[:-1] for pattern in rule.patterns if pattern.endswith("/")],
        names=[
            [name_rules.expression(part) for part in pattern.split("&")]
            for pattern in rule.patterns
            if not pattern.endswith("/")
        ],
        tokenizer=tokenizer_id(vocabularies, key) if key else unlike_ours,
        takes_bias=rule.flags.isdisjoint(names.WARNINGS),
    )
