import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skphylo import InputError
from skphylo.io import read_table, write_table
from tests.strategies import phrases

EXPECTED = {"mass": {"007": 1.5, "Poa annua": -2.0, "NA": 1234.5}, "tail": {"007": 3.0, "Poa annua": 0.001, "NA": 7.0}}


@pytest.mark.parametrize(
    "text",
    [
        "species,mass,tail\n007,1.5,3\nPoa annua,-2,1e-3\nNA,1234.5,7\n",
        "\ufeffspecies;mass;tail\r\n007;1,5;3\r\nPoa annua;−2;1E-3\r\nNA;1.234,5;7\r\n",
        "sep=;\nspecies;mass;tail\n007;1,5;3\nPoa annua;-2;0,001\nNA;1 234,5;7",
        "Lizards, 2020\n\nspecies\tmass\ttail\n007\t1,5\t3\n\t\t\nPoa annua\t-2\t0,001\nNA\t1234,5\t7\n",
        "Lizards,,,\nExported,today,,\n,,,\n"
        'species, mass, tail,\n007, 1.5, 3,\nPoa annua,-2,.001,\nNA,"1,234.5",7,\n,,,\n',
        "Lizards; all; of them, and more\nspecies,mass,tail\n007,1.5,3\nPoa annua,-2,1e-3\nNA,1234.5,7\n",
        'species,mass,tail\n007,"1,5",3\nPoa annua,-2,"0,001"\nNA,"1234,5",7\n',
        '"mass" "tail"\n"007" 1.5 3\n"Poa annua" -2 0.001\n"NA" 1234.5 7\n',
        '"","species","mass","tail"\n"1","007",1.5,3\n"2","Poa annua",-2,0.001\n"3","NA",1234.5,7\n',
        "tail,mass,Genus_species\n3,1.5,007\n1e-3,-2,Poa annua\n7,1234.5,NA\n",
        "# a note\n,,mass,tail\n,007,1.5,3\n,Poa annua,-2,1e-3\n,NA,1234.5,7\n",
    ],
)
def test_a_table_however_it_was_saved(text):
    assert read_table(io.StringIO(text)).to_dict() == EXPECTED


def test_missing_values_text_and_chosen_columns():
    text = "name,diet,x,id\na,fruit,NA,1\nb,,?,2\nc,fish,2,3a\n"
    table = read_table(io.StringIO(text), columns=["x", "diet"])
    np.testing.assert_array_equal(table["x"], [np.nan, np.nan, 2])
    assert table["diet"].dropna().to_dict() == {"a": "fruit", "c": "fish"}


def test_a_title_above_a_table_of_text():
    text = "Jaws\nfrom the museum,\n\nid,species\nj1,Canis\nj2,Canis\n"
    assert read_table(io.StringIO(text)).to_dict() == {"species": {"j1": "Canis", "j2": "Canis"}}


def test_an_ambiguous_comma_needs_the_option():
    text = "name\tx\na\t1,234\nb\t5\n"
    with pytest.raises(InputError, match="line 2: the comma in '1,234' may mark decimals or thousands"):
        read_table(io.StringIO(text))
    assert [read_table(io.StringIO(text), decimal=mark)["x"]["a"] for mark in ",."] == [1.234, 1234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected a table"),
        ("name;x\na;1,5\nb;2.5\n", "line 2 has '1,5' and line 3 has '2.5'"),
        ("name,x\na,1\nb,2\nc,3g\n", "line 4: '3g' is no number, unlike the rest of the column 'x'"),
        ("name,x,y\na,1,2\nb,2,5,3\nc,1,1\n", "line 3 has 4 cells, but the header has 3"),
        ("name,x\na,1,5\nb,2,5\n", "line 2 has 3 cells, but the header has 2"),
        ("a,1.5,2\nb,2,3\nc,1,1\n", "line 1: expected a header"),
        ("a,1,2\nb,2,3\nc,1,1\n", "line 1: expected a header"),
        ("x,y\n1.5,2\n2.5,3\n", "needs a column of names"),
        ("name,x,x\na,1,2\nb,1,2\n", "repeats 'x'"),
        ("name,x,y\na,1,2\n,1,2\n", "line 3: the row has no name"),
        ('name,x\n"a,1\nb,2\n', "line 2: a double quote is never closed"),
    ],
)
def test_a_bad_table_gets_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_table(io.StringIO(text))


@pytest.mark.parametrize("delimiter", ",\t")
@given(st.dictionaries(phrases, st.floats(allow_infinity=False, allow_nan=False), min_size=1, max_size=6))
def test_a_round_trip_is_exact(delimiter, values):
    table, file = pd.DataFrame({"-x": values, "y": dict.fromkeys(values, 1.0)}), io.StringIO()
    write_table(table, file, delimiter=delimiter)
    assert read_table(io.StringIO(file.getvalue())).to_dict() == table.to_dict()


def test_no_cell_is_a_formula(tmp_path):
    write_table(pd.DataFrame({"@x": [-1.0, np.nan], "note": ["+A1", "ok"]}, ["=1+1", "-b"]), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "name\t'@x\tnote\n'=1+1\t-1.0\t'+A1\n'-b\t\tok\n"
