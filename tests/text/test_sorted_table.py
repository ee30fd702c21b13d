import random

import pytest

from ltbias_gui.text.sorted_table import SortedTable, sorted_lines


@pytest.mark.parametrize("size", [0, 1, 2, 3000])
def test_it_answers_as_a_dict_does(size):
    chance = random.Random(size)

    def word():
        return "".join(chance.choices("ab é夜'", k=chance.randint(1, 6)))

    rows = {word(): str(n) * chance.choice((1, 1, 1, 900)) for n in range(size)}
    ordered = sorted(rows.items())
    table = SortedTable(sorted_lines(rows.items()))
    assert table.keys() == sorted(rows)
    for key in (*rows, *(word() for _ in range(300)), "", "\ud800", "a\nb", "\U0010ffff"):
        assert table.get(key) == rows.get(key, "")
    for prefix in ("", *(word() for _ in range(50))):
        assert list(table.starting(prefix)) == [row for row in ordered if row[0].startswith(prefix)]
