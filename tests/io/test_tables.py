import pytest

from psdverify.io.tables import read_rows


@pytest.fixture
def rows(tmp_path):
    def rows(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return read_rows(tmp_path / "table.csv")

    return rows


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", "   ", ", "])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_separators_and_line_endings(rows, separator, ending):
    lines = [separator.join(cells) for cells in (["id", "seq"], ['"a, b"', "ACGT"], ["c", "TT"])]
    assert rows("\ufeff" + ending.join(lines)) == [
        (1, ["id", "seq"]),
        (2, ["a, b", "ACGT"]),
        (3, ["c", "TT"]),
    ]


def test_blank_rows_and_comments_keep_their_line_numbers(rows):
    assert rows("Run 3, final\n\n# a note\na;1,5\n;\nb;2\n") == [
        (1, ["Run 3, final"]),
        (4, ["a", "1,5"]),
        (6, ["b", "2"]),
    ]


def test_a_spreadsheet_error_is_not_a_comment(rows):
    assert [row.cells for row in rows("#N/A\n#DIV/0!\n#note\n")] == [["#N/A"], ["#DIV/0!"]]


def test_a_declared_separator(rows):
    assert rows("sep=;\n1,5\n") == [(2, ["1,5"])]


def test_quotes_may_span_lines_but_must_close(rows):
    assert rows('a,"x\ny"\nb,"say ""hi"""\n') == [(1, ["a", "x\ny"]), (3, ["b", 'say "hi"'])]
    with pytest.raises(ValueError, match="line 2: a quote is never closed"):
        rows('a,b\nc,"d\ne,f\n')


def test_a_long_quoted_cell(rows):
    genome = "ACGT" * 100_000
    assert rows(f'"a","{genome}"\n') == [(1, ["a", genome])]
