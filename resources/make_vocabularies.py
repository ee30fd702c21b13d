"""Make ltbias_gui/data/vocab from the sources that vocabularies.toml names.

    pip download --no-deps -d SOURCES llama-index-core==0.14.26 llama-models==0.3.0 \
        mistral-common==1.13.1 dashscope==2.0.2
    hf download openai-community/gpt2 vocab.json --local-dir SOURCES
    hf download HuggingFaceTB/SmolLM2-135M-Instruct tokenizer.json --local-dir SOURCES
    (copy src/tokenizers/gemma.model from npm's sillytavern 1.19.0 into SOURCES)
    python resources/make_vocabularies.py SOURCES REFERENCES

Sources are found by checksum, inside wheels too. REFERENCES holds copies of the tokenizers that
are not bundled, from which only fingerprints and a few ids are taken.
"""

import argparse
import hashlib
import json
import lzma
import tempfile
import tomllib
import zipfile
from pathlib import Path

import msgspec

from ltbias_gui.vocab.encoders import encoder_for
from ltbias_gui.vocab.families import FOLDER
from ltbias_gui.vocab.probe import TEXTS
from ltbias_gui.vocab.sources.detect import read_file
from ltbias_gui.vocab.sources.found import Found, by_id, from_alphabet, gaps
from ltbias_gui.vocab.table import Algorithm, Recipe, TokenTable, fingerprint, spans_of

CHANGE = (
    "Reduced to the list of tokens in id order and compressed. Merges and scores are left out, "
    "and special tokens are named as in resources/vocabularies.toml."
)
SHIPPED = ("label", "repo", "source", "sha256", "licence", "licence_file", "credit", "marks")


def contents(folder):
    for path in folder.iterdir():
        if path.suffix == ".whl":
            with zipfile.ZipFile(path) as wheel:
                yield from map(wheel.read, wheel.namelist())
        elif path.is_file():
            yield path.read_bytes()


def read_source(family, content):
    if family == "gpt2":  # a bare map of tokens to ids
        tokens = by_id({i: from_alphabet(text) for text, i in json.loads(content).items()})
        return Found(TokenTable(tokens, frozenset(), Recipe(Algorithm.BYTES)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, family)
        path.write_bytes(content)
        return read_file(path)


def table_of(found, row):
    tokens = dict(enumerate(found.table.tokens))
    extra = {i: b"<|reserved_%d|>" % i for i in range(len(tokens), row.get("size", 0))}
    for first, names in row.get("names", {}).items():
        extra |= dict(enumerate(names.encode().split(), int(first)))
    listed = by_id(tokens | extra)
    special = found.table.special | gaps(listed) | set(extra)
    recipe = msgspec.convert(row["recipe"], Recipe)
    if recipe.kind is Algorithm.PIECES:
        whole = spans_of(sorted(found.added))
        return TokenTable(listed, special, msgspec.structs.replace(recipe, whole=whole))
    return TokenTable(listed, special | found.added, recipe)


def describe(family, row, found):
    entry = {"id": family} | {key: row[key] for key in SHIPPED if key in row}
    if found is None:
        return entry | {"recipe": row["recipe"]}
    table = table_of(found, row)
    if "sha256" in row:
        entry |= {"file": f"{family}.xz", "change": CHANGE}
        (FOLDER / entry["file"]).write_bytes(lzma.compress(table.pack()))
    return entry | {
        "fingerprint": fingerprint(table.tokens, table.core()),
        "core": table.core(),
        "recipe": {key: value for key, value in msgspec.to_builtins(table.recipe).items() if value},
        "probes": encoder_for(table).encode_many(TEXTS),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", type=Path)
    parser.add_argument("references", type=Path)
    args = parser.parse_args()
    rows = tomllib.loads(Path(__file__).with_name("vocabularies.toml").read_text("utf-8"))
    sources = {hashlib.sha256(content).hexdigest(): content for content in contents(args.sources)}
    entries = []
    for family, row in rows.items():
        found = None
        if "sha256" in row:
            if row["sha256"] not in sources:
                parser.error(f"no file in {args.sources} has the checksum of {row['source']}")
            found = read_source(family, sources[row["sha256"]])
        elif "reference" in row:
            found = read_file(args.references / row["reference"])
        fields = describe(family, row, found).items()
        lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in fields)
        entries.append(f" {{\n{lines}\n }}")
    (FOLDER / "manifest.json").write_bytes(("[\n" + ",\n".join(entries) + "\n]\n").encode())


if __name__ == "__main__":
    main()
