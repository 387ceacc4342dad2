from io import BytesIO, StringIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from skphylo import DataWarning, ParseError, read_tps

TEXT = """LM=2
1.5 2
3 4
CURVES=1
POINTS=1
5 6
IMAGE=C:\\photos\\fox 1.jpg
ID=007
SCALE=2
COMMENT=LM=3 was wrong
"""


def read(text, **options):
    return read_tps(StringIO(text), **options)


def test_scale_curves_and_names():
    assert read(TEXT).to_dict("index") == {"007": {"x1": 3, "y1": 4, "x2": 6, "y2": 8, "x3": 10, "y3": 12}}
    assert read(TEXT, curves=False, names="image").to_dict("index") == {"fox 1": {"x1": 3, "y1": 4, "x2": 6, "y2": 8}}
    assert read("LM3=1\n1 2 3\nLM3=1\n4 5 6\nIMAGE=b.png")["z1"].to_dict() == {"1": 3, "b": 6}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\n" + TEXT.replace("\n", " \n\n").replace("3 4", "3\t4"),
        TEXT.lower().replace("=", " = "),
        TEXT.replace("1.5", "1,5"),
    ],
)
def test_files_as_people_save_them(text):
    assert read_tps(BytesIO(text.encode())).equals(read(TEXT))


@pytest.mark.parametrize("point", ["NA NA", "nan 3", "? ?", "-1.00000 -1.00000", "9999 9999", "-999 -999"])
def test_missing_points(point):
    assert_array_equal(read(TEXT.replace("3 4", point)).iloc[0], [3, 4, np.nan, np.nan, 10, 12])


def test_minus_one_is_a_coordinate_among_other_negative_ones():
    assert_array_equal(read("LM=2\n-1 -1\n1 -1").iloc[0], [-1, -1, 1, -1])


def test_a_specimen_without_a_scale_is_named():
    with pytest.warns(DataWarning, match="no SCALE= for 'b'"):
        assert read("LM=1\n1 1\nSCALE=3\nLM=1\n1 1\nID=b")["x1"].tolist() == [3, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the TPS file is empty"),
        ("a,b\n1,2", "line 1: a TPS file starts with LM="),
        ("LM=3\n1 2\nID=a", "line 1: 3 points are announced, but 1 follow"),
        ("LM=999999999\n1 2", "line 1: 999999999 points are announced"),
        ("LM=1\n1 2\n3 4", "line 3: expected a keyword"),
        ("LM=many", "line 1: expected a number of points"),
        ("LM=1\n1 2 3", "line 2: expected 2 coordinates"),
        ("LM=1\n1 inf", "line 2: 'inf' is not a usable number"),
        ("LM=1\n1 2\nSCALE=0", "line 3: SCALE= must be a positive"),
        ("LM=0\nID=a", "line 1: the specimens have no points"),
        (TEXT + "LM=2\n1 2\n3 4", r"line 11: this specimen has 2 points in 2-D, but the first has 2 \+ 1 .* curves"),
    ],
)
def test_errors_give_the_line(text, message):
    with pytest.raises(ParseError, match=message):
        read(text)


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*TEXT.splitlines(), "LM=0", "LM=1", "LM3=1", "1 2 3", "POINTS=", "SCALE=NA", "="])))
@pytest.mark.filterwarnings("ignore::skphylo.DataWarning")
def test_any_mixture_of_lines_is_read_or_refused_with_a_position(lines):
    try:
        outcome = "read" if read("\n".join(["LM=1", "1 2", *lines])).size else "empty"
    except ParseError as error:
        outcome = str(error)
    assert outcome == "read" or outcome.startswith("line ")


@pytest.mark.shared
def test_real_trilobites(shared):
    with pytest.warns(DataWarning, match="and 8 more"):
        table = read_tps(shared / "data/traits/trilobite_tps/cephala.tps")
    assert table.shape == (300, 2 * (16 + 12 + 3 * 20))
    assert table.loc["1020_Liu_1977", "x1"] == 3.671741 * 0.0014
    assert table.isna().any(axis=None)
