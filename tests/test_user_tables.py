import warnings

import pytest

import metaembed_utils as mu

PAIRS = [["null", "NA", 7.5], ["#tag", "$x$", 1.0], ["=1+1", "12", 0.25]]
CSV = "null,NA,7.5\n#tag,$x$,1\n=1+1,12,0.25\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "table").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "table"

    return write


@pytest.mark.parametrize("separator", [",", ";", "\t", " ", ", "])
@pytest.mark.parametrize(
    "top",
    ["", "word1,word2,score\n", "My ratings\n\nWord 1,Word 2,Human (mean)\n", "# a comment\n", "\ufeff"],
)
def test_separators_titles_and_headers(file, separator, top):
    with warnings.catch_warnings(action="ignore"):
        table = mu.load_similarity(file((top + CSV).replace(",", separator).replace("\n", "\r\n\r\n")))
    assert table.to_numpy().tolist() == PAIRS


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        ",null,,NA,7.5\n,#tag,,$x$,1\n,=1+1,,12,0.25\n",
        "null;NA;7,5\n;;\n#tag;$x$;1;\n=1+1;12;0,25\n",
        ',SCORE,word2,word1\n0,7.5,NA,null\n1,1,"$x$",#tag\n2,.25,12,=1+1\n',
        "null\tNA\tV\t7.5\tnone\n#tag\t$x$\tV\t1\tnone\n=1+1\t12\tV\t0.25\tnone",
    ],
)
def test_decimal_commas_and_other_columns(file, text):
    assert mu.load_similarity(file(text)).to_numpy().tolist() == PAIRS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CSV + "cat,dog\n", "line 4"),
        (CSV + "cat,dog,nan\n", "line 4"),
        (CSV + "#cat,dog,\n", "line 4"),
        (CSV + "cat,dog,7,5\n", "line 4"),
        ("word1,word2,score\ncat,dog,\n" + CSV, "line 2"),
        ("a,b,1,2\nc,d,3,4\n", "header row"),
        ("a;b;1,234\nc;d;1.5\n", "decimal mark"),
        ("", "no rows"),
        (CSV.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_row_that_does_not_fit_is_an_error(file, text, message):
    with pytest.raises(ValueError, match=message):
        mu.load_similarity(file(text))


def test_a_first_row_that_might_be_data_is_not_skipped_in_silence(file):
    with pytest.warns(UserWarning, match="line 1: skipped.*cat"):
        assert len(mu.load_similarity(file("cat,dog,n/a\n" + CSV))) == 3


@pytest.mark.parametrize("separator", [",", ";", "\t", " "])
@pytest.mark.parametrize("top", ["", "a,b,c,d\n", "My own analogy questions\n"])
def test_analogies(file, separator, top):
    text = top + ": family\nman,king,woman,queen\n\n: gram1\ngo,went,see,saw\n"
    with warnings.catch_warnings(action="ignore"):
        table = mu.load_analogies(file(text.replace(",", separator)))
    assert table.to_numpy().tolist() == [
        ["man", "king", "woman", "queen", "family"],
        ["go", "went", "see", "saw", "gram1"],
    ]
    with warnings.catch_warnings(action="ignore"), pytest.raises(ValueError, match="expected a, b, c, d"):
        mu.load_analogies(file((text + "one,two,three\n").replace(",", separator)))
