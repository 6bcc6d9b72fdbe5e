import gzip

import pytest
from Bio import SeqIO

from psdverify import io

SEQUENCES = ["ACGTACGT", "TTGACCAN", "GGGTACCA", "CATGCATG"]
HEADERS = ["one label=EI", "two label=N", "two label=N", "x = 1, label=-1"]
FASTA = "".join(f">{h}\n{s}\n" for h, s in zip(HEADERS, SEQUENCES, strict=True))
LINES = "".join(f"{s}\n" for s in SEQUENCES)
ROWS = "".join(f"s{i},{s},{i % 2}\n" for i, s in enumerate(SEQUENCES))
TABLE = "id,sequence,label\n" + ROWS
PEPTIDES = "SIINFEKL\nGILGFVFTL\nNLVPMVATV\n"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="data.txt"):
        data = text.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return save


@pytest.mark.parametrize("read", [io.read_fasta, io.read_sequences])
@pytest.mark.parametrize(
    "text",
    [
        FASTA,
        FASTA.rstrip(),
        FASTA.replace("\n", "\r\n"),
        FASTA.replace("\n", "\r"),
        FASTA.replace("\n", "  \n\n"),
        FASTA.replace(">", "> "),
        FASTA.replace(">", "  >"),
        FASTA.replace("ACGTACGT", "acgt\nAC gt"),
        FASTA.replace("ACGTACGT", "ACGT\n; a remark\nACGT"),
        FASTA.replace(">", "\ufeff>"),
        "My windows, 5' -> 3'\n\n" + FASTA,
        "Sequences\n" + FASTA,
        "; >not a record\n# nor this\n" + FASTA,
    ],
)
def test_fasta_as_people_save_it(saved, read, text):
    records = read(saved(text))
    assert (records.sequences, records.headers) == (SEQUENCES, HEADERS)
    assert records.labels == ["EI", "N", "N", "-1"]


def test_gzip_and_an_empty_record(saved):
    records = io.read_sequences(saved(">a\n>b\nAC\n", "x.fa.gz"))
    assert (records.sequences, records.labels) == (["", "AC"], None)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.lower(),
        "\ufeff" + LINES.replace("\n", " \r\n\r\n"),
        "Sequence\n" + LINES,
        "DNA\n" + LINES,
        "window\n" + LINES,
        "My windows, second try\n\n" + LINES,
        "My sequences\nseq\n" + LINES,
        TABLE,
        TABLE.upper(),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " "),
        TABLE.replace("\n", ",\n"),
        TABLE.replace("sequence", "window"),
        TABLE.replace("id,sequence", "protein,window"),
        TABLE.replace("s2", "id,sequence,label\ns2"),
        "Sequences,,\n,,\n" + TABLE,
        "About,,Values\n" + TABLE,
        "Exported,2024-01-01\n" + TABLE,
        ROWS,
        "A title\n" + ROWS,
        LINES.replace("\n", ",EI\n"),
        LINES.replace("\n", ",DNA\n"),
    ],
)
def test_lines_and_tables_as_people_save_them(saved, text):
    assert io.read_sequences(saved(text)).sequences == SEQUENCES


def test_a_table_gives_names_and_labels(saved):
    records = io.read_sequences(saved(TABLE))
    assert (records.headers, records.labels) == (["s0", "s1", "s2", "s3"], ["0", "1", "0", "1"])
    assert io.read_sequences(saved("\n" + LINES)).headers[:2] == ["record 1", "record 2"]


@pytest.mark.parametrize("column", ["REVERSE", 2])
def test_a_chosen_column(saved, column):
    path = saved("forward,reverse\nAAAACCCCAAAA,TTTTGGGGTTTT\nACCCCCCCCCCC,GGGGGGGGGGGT\n")
    assert io.read_sequences(path, column).sequences == ["TTTTGGGGTTTT", "GGGGGGGGGGGT"]


def test_no_first_record_passes_for_a_heading(saved):
    assert io.read_sequences(saved(PEPTIDES)).sequences == PEPTIDES.split()
    assert io.read_sequences(saved("RYSWKMBD\n" + LINES)).sequences == ["RYSWKMBD", *SEQUENCES]
    assert io.read_sequences(saved("cat\ncart\ntext\n")).sequences == ["CAT", "CART", "TEXT"]
    assert io.read_sequences(saved("dog\ncat\ntag\n")).sequences == ["DOG", "CAT", "TAG"]
    assert io.read_sequences(saved("horse\ndog\ncat\n")).sequences == ["HORSE", "DOG", "CAT"]
    assert io.read_sequences(saved("ACGT")).sequences == ["ACGT"]
    assert io.read_sequences(saved("epitope\n" + PEPTIDES), "epitope").sequences == PEPTIDES.split()


def test_verbatim_keeps_any_text(saved):
    lines = ["the cat, it sat", "> Größe", "# 0101"]
    assert io.read_sequences(saved("\n".join(lines)), verbatim=True).sequences == lines
    table = saved('text,y\n"a, b",1\nc d,0\n', "x.csv")
    assert io.read_sequences(table, verbatim=True).sequences == ["a, b", "c d"]
    assert io.read_fasta(saved(">a\nac(G)\n"), verbatim=True).sequences == ["ac(G)"]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("", None, "no sequence"),
        (">a\n", None, "no sequence"),
        ("id,sequence\n", None, "no sequence"),
        ("ACGTACGT\n" + FASTA, None, "before the first header"),
        (FASTA.rstrip() + FASTA, None, "record 4 .* '>' at position 9"),
        (FASTA + "Total: 4\n", None, "record 4 .* ':'"),
        (FASTA.replace("GGG", "G\0"), None, "record 3 .* at position 2"),
        (FASTA, "id", "no columns"),
        ("@read\nACGT\n+\nIIII\n", None, "FASTQ"),
        ("ACGT1CGT\n" + LINES, None, "record 1 .* '1' at position 5"),
        (TABLE.replace(SEQUENCES[0], ""), None, "line 2 has no sequence"),
        (ROWS.replace(SEQUENCES[0], ""), None, "line 1 has no sequence"),
        (TABLE.replace("s1", "s,b"), None, "line 3 has 4 cells"),
        (TABLE, "window", "no column 'window'.*sequence"),
        (TABLE, 4, "no column 4"),
        (TABLE, 0, "at least 1"),
        ("AACC,GGTT\nACCC,GGGT\n", None, "--column"),
        ("seq,rc_seq\nAACC,GGTT\n", None, "columns 1 .* and 2"),
        ("epitope\n" + PEPTIDES, None, "heading or a sequence"),
        ("EPITOPE\n" + PEPTIDES, None, "heading or a sequence"),
        ("the cat sat\nthe dog ran\n", None, "--verbatim"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(saved, text, column, message):
    with pytest.raises(ValueError, match=message):
        io.read_sequences(saved(text), column)


def test_a_missing_label_is_named(saved):
    with pytest.raises(ValueError, match=r"record 2 .* no label"):
        _ = io.read_fasta(saved(">a label=1\nAC\n>b\nGT\n")).labels


def test_real_files_agree_with_biopython(real_data):
    paths = list(real_data.glob("*.fasta"))
    assert paths
    for path in paths:
        expected = [(r.description.strip(), str(r.seq).upper()) for r in SeqIO.parse(path, "fasta")]
        records = io.read_sequences(path)
        assert list(zip(records.headers, records.sequences, strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,oligo,class\ng1,5'-ACGTACGT-3',pos\ng2,5'-ACGTACGA-3',neg\n", "'5' at position 1"),
        ("gene,cdr3,species\n" + "V1,CASS_GQF,human\nV2,CASSLGQF,human\n" * 2, "--column"),
        ("protein,window\nKRAS,SIINFEKL\nEGFR,GILGFVFTL\n", "--column"),
        (">a\nACGT\n>b\nSequence unavailable\n", "record 2 .* words"),
        (">a\nACGT\n\nNegative set\n>b\nAC\n", "record 1 .* words"),
        (">a\nACGT\nValidation set\n>b\nAC\n", "words"),
        (">a\nACGT\nNegatives\n>b\nAC\n", "words"),
        *((TABLE + f"s,{cell},1\n", "line 6 .* missing") for cell in ("NA", "nan", "NULL")),
        ("ACGTACGT positive control\n" + LINES, "record 1 .* ' '"),
        ("SIINFEKL positive control\n" + PEPTIDES, "record 1 .* ' '"),
        ("2 16\nman ACGTACGT\nape ACGTACGA\n\nTTTTGGGG\nTTTTGGGC\n", "PHYLIP"),
        ('id\tnote\tseq\na\t"x\tACGT\nb\ty"\tTTTT\nc\tz\tGGGG\n', "line 2: a quote"),
        ("NULL\n" + LINES, "line 1 .* missing"),
        ("ACGT ACG\nACGTACG\nACGTACC\n", "record 1 .* ' '"),
        ("SIIN FEKL\n" + PEPTIDES, "record 1 .* ' '"),
        ("# STOCKHOLM 1.0\na ACGTAC\nb ACGTAA\n\na GGTTAA\nb GGTTAC\n//\n", "Stockholm"),
        (TABLE + "# checked, twice, today\n", "comment or a row"),
    ],
)
def test_other_text_never_passes_for_a_sequence(saved, text, message):
    with pytest.raises(ValueError, match=message):
        io.read_sequences(saved(text))


PROTEIN = "MKVLAAGIVELLLAQWERTY" * 3


@pytest.mark.parametrize("word", ["negatives", "NEGATIVES", "test", "Bad", "TRASH"])
@pytest.mark.parametrize("sequence", ["ACGTACGT", "ACGT" * 9, "SIINFEKL", PROTEIN[:47]])
@pytest.mark.parametrize("layout", ["{s}\n{w}", "{s}\n\n{w}\n", "{w}\n{s}"])
def test_a_subtitle_of_one_word_is_no_sequence(saved, word, sequence, layout):
    text = f">a\n{layout.format(s=sequence, w=word)}\n>b\n{sequence}\n"
    with pytest.raises(ValueError, match=r"record 1 .* words"):
        io.read_fasta(saved(text))


@pytest.mark.parametrize("width", [7, 25, 60, 100])
@pytest.mark.parametrize("sequence", [PROTEIN + "TEST", PROTEIN.lower(), "ACGT" * 15 + "GRY"])
@pytest.mark.parametrize("ending", ["\n", "\n\n"])
def test_the_end_of_a_wrapped_record_is_no_subtitle(saved, width, sequence, ending):
    lines = [">a", *(sequence[at : at + width] for at in range(0, len(sequence), width))]
    assert io.read_fasta(saved(ending.join(lines))).sequences == [sequence.upper()]


def test_a_type_beside_the_first_record_is_no_heading(saved):
    text = "ACGTACGT,DNA\nTTGACCAN,mRNA\nGGGTACCA,cDNA\n"
    assert io.read_sequences(saved(text)).sequences == SEQUENCES[:3]


@pytest.mark.parametrize(("name", "kind"), [("x.xlsx", "Excel"), ("x.MAT", "MATLAB")])
def test_binary_formats_are_named(saved, name, kind):
    with pytest.raises(ValueError, match=kind):
        io.read_sequences(saved("PK\3\4\0", name))
    assert io.read_sequences(saved(LINES, name)).sequences == SEQUENCES


def test_blocks_of_ten(saved):
    path = saved(">a\nMKVLAAGIVE LLLAQWERTY MK\n>b\n  mkvlaagive ll \n")
    assert io.read_fasta(path).sequences == ["MKVLAAGIVELLLAQWERTYMK", "MKVLAAGIVELL"]


@pytest.mark.parametrize(
    "text",
    [
        "id,sequence,label\n#1,ACGT,1\n# a note\n#2,ACGA,0\n",
        "# a note\n#id\tsequence\tlabel\n#1\tACGT\t1\nb\tACGA\t0\n",
        "#sequence,label\nACGT,1\nACGA,0\n",
        "id sequence label\n# a note\n#1 ACGT 1\nb ACGA 0\n",
        '"id" "sequence" "label"\n"1" "a" "ACGT" 1\n"2" "b" "ACGA" 0\n',
    ],
)
@pytest.mark.parametrize("column", [None, "sequence"])
def test_rows_that_start_with_a_hash_and_tables_from_r(saved, text, column):
    records = io.read_sequences(saved(text), column)
    assert (records.sequences, records.labels) == (["ACGT", "ACGA"], ["1", "0"])


@pytest.mark.parametrize("column", ["tweet", 1])
def test_text_may_start_with_a_hash(saved, column):
    path = saved("tweet,label\n#tag one,1\nthe cat,0\n")
    assert io.read_sequences(path, column, verbatim=True).sequences == ["#tag one", "the cat"]


@pytest.mark.parametrize(
    ("header", "label"),
    [
        ('label="not bound" x', "not bound"),
        ("[label=pos] [organism=yeast]", "pos"),
        ("[label=class A] x", "class A"),
        ("label=pos fold=2", "pos"),
        ("label=-1 chr2", "-1"),
        ("pred-label=1 old.label=2 label=0", "0"),
        ("label=10,5;x", "10,5"),
    ],
)
def test_a_label_is_read_whole(saved, header, label):
    assert io.read_fasta(saved(f">a {header}\nAC\n")).labels == [label]


def test_a_label_without_a_clear_end_is_refused(saved):
    with pytest.raises(ValueError, match="quotes"):
        _ = io.read_fasta(saved(">a label=class A\nAC\n")).labels


def test_a_compressed_file_under_another_name(saved, tmp_path):
    with pytest.raises(ValueError, match="unpack"):
        io.read_sequences(saved(FASTA, "x.gz").rename(tmp_path / "x.fa"))


@pytest.mark.parametrize("heading", ["sequence", "peptide", "window"])
@pytest.mark.parametrize("count", range(1, 5))
def test_joined_lists_repeat_their_heading(saved, heading, count):
    text = "\n".join([heading, *SEQUENCES, heading, *SEQUENCES[:count]])
    assert io.read_sequences(saved(text)).sequences == SEQUENCES + SEQUENCES[:count]


def test_rival_columns_of_labels(saved):
    rows = "ACGT,EGFR,1\nACGA,TP53,0\n"
    assert io.read_sequences(saved("sequence,target,Label\n" + rows)).labels == ["1", "0"]
    records = io.read_sequences(saved("sequence,target,class\n" + rows))
    assert records.sequences == ["ACGT", "ACGA"]
    with pytest.raises(ValueError, match="'target' and 'class'"):
        _ = records.labels
