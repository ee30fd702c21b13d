import runpy
from importlib import metadata
from pathlib import Path

import pytest

NOTICES = runpy.run_path(str(Path(__file__).resolve().parents[2] / "packaging/notices.py"))


def package(folder, *fields, **files):
    info = folder / "thing-1.dist-info"
    info.mkdir()
    files["METADATA"] = "\n".join(("Name: thing", "Version: 1", *fields))
    files["RECORD"] = "\n".join(f"{info.name}/{name},," for name in files)
    for name, text in files.items():
        (info / name).write_text(text, encoding="utf-8")
    return metadata.Distribution.at(info)


def test_a_package_is_given_its_own_text(tmp_path):
    assert NOTICES["package_terms"](package(tmp_path, COPYING="© Thing")) == "© Thing"


def test_a_package_that_only_names_the_lgpl_is_pointed_to_both_texts(tmp_path):
    terms = NOTICES["package_terms"](package(tmp_path, "License-Expression: LGPL-3.0-only"))
    assert "See LGPL-3.0 and GPL-3.0" in terms


def test_a_package_without_terms_stops_the_build(tmp_path):
    with pytest.raises(SystemExit, match="thing carries no licence text"):
        NOTICES["package_terms"](package(tmp_path, "License: MIT"))


def test_it_covers_what_was_bundled_and_nothing_else(monkeypatch):
    installed = [metadata.distribution(name) for name in ("wordfreq", "filelock")]
    monkeypatch.setattr(metadata, "distributions", lambda: installed)
    text = NOTICES["gather"]([installed[0].locate_file("wordfreq/__init__.py")])
    for needed in "SUBTLEX", "Built with Meta Llama 3", "GNU LESSER GENERAL PUBLIC LICENSE":
        assert needed in text
    assert "filelock" not in text
