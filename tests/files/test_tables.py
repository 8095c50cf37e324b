import pytest

from pytest_ascend_diag._files.tables import read_table
from pytest_ascend_diag.api import InputError


def numbers(tmp_path, content):
    (tmp_path / "t.csv").write_bytes(content.encode())
    return [row.number("b") for row in read_table(tmp_path / "t.csv", lambda cells: "b" in cells)]


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,1234.5\n2,\n",
        'a,b\n1,"1,234.5"\n2,N/A\n',
        "a;b\n1;1.234,5\n2;\n",
        "a;B\n1;1234,5\n2;-\n",
        "title\n\na\tb\n1\t1 234.5\na\tb\n2\t\n",
    ],
)
def test_spellings_of_one_table(tmp_path, content):
    assert numbers(tmp_path, content) == [1234.5, None]


def test_unquoted_decimal_commas_are_refused_not_misread(tmp_path):
    with pytest.raises(InputError, match=r"t\.csv:2: the row has more cells"):
        numbers(tmp_path, "a,b\n1,2,5\n")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_a_short_row_in_the_middle_is_refused_with_its_line(tmp_path, ending):
    with pytest.raises(InputError, match=r"t\.csv:3: the row has fewer cells.* delete this row"):
        numbers(tmp_path, "a,b,c\n1,2,3\n4,5\n7,8,9\n".replace("\n", ending))


@pytest.mark.parametrize("tail", ["", "\n", "\n\n,,\n"])
def test_a_last_row_that_was_cut_is_left_out(tmp_path, tail):
    assert numbers(tmp_path, "a,b,c\n1,2,3\n4,5" + tail) == [2]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a;b\n1;1.400\n2;1.200.000\n", [1400, 1_200_000]),
        ("a;b\n1;1.400\n2;12,5\n", [1400, 12.5]),
        ("a;b\n1;1.400\n2;0.975\n", [1.4, 0.975]),
        ("a;b\n0.25;1.400\n", [1.4]),
        ("a;b\n1;1,400\n", [1.4]),
        ("a;b\n17.25;4,960\n", [4.96]),
        ("a\tb\n0,25\t1,400\n", [1.4]),
        ("a\tb\n1\t1.400\n", [1.4]),
        ('a,b\n1,"1,400"\n', [1400]),
        ('a,b\n1,"1,400"\n2,"2,5"\n', [1.4, 2.5]),
        ('a,b\n"4,64",1.400\n', [1.4]),
    ],
)
def test_other_numbers_tell_thousands_from_decimals(tmp_path, content, expected):
    assert numbers(tmp_path, content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "a;b\n1;950\n2;1.400\n",
        "a\tb\n1\t950\n2\t1,400\n",
        "a;b\n0,25;950\n2;1.400\n",
        "a\tb\n0.25\t950\n2\t1,400\n",
    ],
)
def test_a_number_that_nothing_explains_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"t\.csv:3, key b: 1.400 may mean 1\.4 or 1400"):
        numbers(tmp_path, content)


def test_a_line_break_in_a_cell_is_named(tmp_path):
    with pytest.raises(InputError, match=r"t\.csv:2: a quoted cell does not end"):
        numbers(tmp_path, 'a,b\n"x\ny",2\n3,4\n')


def test_the_needed_columns_tell_the_delimiter(tmp_path):
    assert numbers(tmp_path, "x, y, z;b\n1;2,5\n") == [2.5]
