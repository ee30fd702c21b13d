import ast
from collections import defaultdict
from pathlib import Path

import ltbias_gui


def test_each_public_class_name_means_one_thing():
    places = defaultdict(list)
    for path in Path(ltbias_gui.__file__).parent.rglob("*.py"):
        for node in ast.parse(path.read_text("utf-8")).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path.name)
    assert "Profile" in places
    assert {name: files for name, files in places.items() if len(files) > 1} == {}
