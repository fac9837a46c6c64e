"""Which rows are data. Any other is named in a note."""

import gzip

import pytest

from executors import InputError
from executors.files import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, name="t.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(tmp_path / name, **options)

    return read


def body(table):
    return table.columns[0].cells_at(table.body)


@pytest.mark.parametrize(
    "text",
    [
        "Id,Grade,Pay\n1,Good,60\n2,Poor,40\n3,Average,50\n",
        "Grade,Pay\nGood,60\nPoor,40\nAverage,50\nAverage,70\nAverage,20\n",
        "Firm,Home,Sales\nEni,Italy,100\nBP,UK,200\nTotal,France,300\n",
        "Item,Qty,Price\nSalt,1,2\nRice,1,3\nAll spice,2,9\n",
        "Payee,Amount\nLidl,300\nTotal Gym,300\nEsso,50\n",
        "Word,Uses\nsum,4\ntotal,4\nmean,9\n",
        "Id,Name\n1,Ann\n2,Bo\n3,Total\n",
        "Year,Name\n2001,Ann\n2003,Bo\n2002,Average\n",
        "Name,Kids\nAnn,1\nBo,0\n,1\nCy,2\n",
        "Name,Score\nAnn,9\nBo,4\nMax,9\n",
        "Job,Budget,Spent\nRoof,TBD,pending\nWall,20,15\nDoor,30,12\n",
        "Name,From,To\nAl,2020-01-01,2021-01-01\nBo,Immediately,Ongoing\nCy,2020-02-02,2021-02-02\nDi,2020-03-03,2021-03-03\n",
        "Grade,Pay\nGood,30\nPoor,10\nAverage,20\n",
        "Shop,Pay\nAsh,10\nBirch,20\n,30\nElm,7\n",
        "Shop,Pay\nAsh,'-12.5\nElm,20\nOak,4\n",
        "Name,Goals\nAnn,1\nBo,2\nCy,3\nDi,6\n",
        "bidder,price\nAsh,awaiting quote\nElm,5\nOak,7\n",
        "Item,Price\nWater,Free\nCola,2\nTea,3\n",
        "Name,Age,Town\nAnn,30,Hull\nN/A,N/A,N/A\nDave,,\n",
        "#,Colour\n#1,#FF0000\n#2,#00FF00\n",
    ],
)
def test_rows_that_only_look_like_something_else_are_data(text, read):
    table = read(text)
    assert (table.body.bit_count(), table.notes) == (text.count("\n") - 1, ())


@pytest.mark.parametrize(
    "text",
    [
        "K,V\na,33.3\nb,33.3\nc,33.3\nAll,100.0\n",
        "K,V,Rate\na,10,0.5\nb,20,0.1\nc,6,0.2\nAll shops,36,0.23\n",
        "K,Year,V\na,2024,1\nb,2024,2\nc,2024,4\nTotal,2024,7\n",
        "K,V\nNorth total,3\na,1\nb,2\nSouth total,9\nc,9\n",
        "K,V,W\na,620,11\nb,945,23\nc,310,47\nSeason,1875,81\n",
        "K,No,Day,V\na,1,2024-01-01,10\nb,2,2024-01-02,20\nc,3,2024-01-03,5\nTotal,4,2024-01-31,35\n",
        "K,V\nNorth,30\na,10\nb,20\nSouth,5\nc,5\nGrand Total,35\n",
        ",V,V\nYear,2023,2024\nK,,\na,5.0,20.0\nb,7.0,\nc,,11.0\n",
        ",V,V\n,sum,mean\nK,,\na,5,2.5\nb,7,1\nc,9,3\n",
        " K | V \n---+---\n a | 1\n b | 2\n c | 4\n(3 rows)\n",
        "K,V\na,1\nb,2\nc,9\nMean,4\nMedian,2\nMax,9\nStd dev,4.36\n",
        "Report,Stock,Site,Hull\nK,Bay,Units,By\na,A,5,Jo\nb,B,6,Al\nc,C,7,Di\n",
        "Account,Saver,Code,20-11-45\nFrom,2024-04-01,To,2024-04-30\n\nK,Day,Paid\na,2024-04-02,1\nb,2024-04-03,2\nc,2024-04-04,3\n",
        "# made by a tool, v2\n# fields: k, v, w\nK,V,W\na,1,2\n# b is late, no reading, sorry\nb,3,4\nc,5,6\n# end\n",
        "K,Cycle?,Band\n,Response,Response\na,Yes,Low\nb,No,Low\nc,Yes,High\n",
        "K,Height,Weight\ntext,cm,(kg)\na,170,60\nb,180,70\nc,160,50\n",
        'K,V,W\na,1,2\nb,3,4\nc,5,6\n"Notes: figures are rounded, and so",,\nmay not add up.,,\n',
        "| K | V |\n|---|--:|\n| a | 1 |\n| b | 2 |\n| c | 3 |\n| | - |\n",
        "K,V\na,1\nb,3\nc,5\n\nAll figures come from the spring survey\n",
        "Shops,\nK,V\na,1\nb,3\n\nShops,\nK,V\nc,5\n",
    ],
)
def test_titles_second_headers_comments_totals_and_footnotes_are_left_out_by_name(text, read):
    table = read(text)
    assert body(table) == ["a", "b", "c"] and table.columns[0].name.startswith("K")
    assert any(map(str.isdigit, " ".join((*table.notes, table.totals_note))))


def test_a_surveys_options_take_their_questions_name(read):
    table = read("Id,Likes?,\n,Tea,Jam\n1,Tea,\n2,,Jam\n")
    assert (list(table.by_name), table.size) == (["Id", "Likes? Tea", "Likes? Jam"], 2)


def test_totals_are_named_and_can_be_kept(read):
    text = "Sales\n\nK,V\na,1\nb,2\nTotal,3\n"
    assert read(text).totals_note == 'The total row 6 ("Total") was left out; --totals keep counts it.'
    assert body(read(text, totals="keep")) == ["a", "b", "Total"]
    stale = read("K,V\na,1\nb,2\nTotal,5\n")
    assert stale.notes == ('The total row 4 ("Total") is not the sum of two or more rows, so it was counted as data.',)
    assert body(read_table([{"K": "a", "V": 1}, {"K": "b", "V": 2}, {"K": "Total", "V": 3}])) == ["a", "b", "Total"]


def test_the_user_can_name_the_headers_row(read):
    assert list(read("Age,18,25,65\nMen,1,2,3\n", header=1).by_name) == ["Age", "18", "25", "65"]
    assert body(read("Depot,Harbour\nPart,Stock\nCog,5\n", header=2)) == ["Cog"]
    with pytest.raises(InputError, match="row 9 is empty"):
        read("a,b\n1,2\n", header=9)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("Пермь Самара", "cp1251"),
        ("Łódź Kraków Wrocław Białystok", "cp1250"),
        ("Zoë Crème", "cp1252"),
        ("東京都 大阪府", "shift_jis"),
    ],
)
def test_an_encoding_is_detected_and_noted_or_given(names, encoding, read):
    content = "".join(["Town,Sales\n", *(f"{name},1\n" for name in names.split())]).encode(encoding)
    assert body(read(content)) == names.split() and "not UTF-8" in read(content).notes[0]
    assert body(read(content, encoding=encoding)) == names.split() and not read(content, encoding=encoding).notes
    for name, cause in (("utf-8", "not in utf-8"), ("klingon", "no encoding"), ("hex", "no encoding")):
        with pytest.raises(InputError, match=cause):
            read(content, encoding=name)


def test_gzip_and_colons(read, monkeypatch):
    packed = gzip.compress(b"Name:Score\nAda:3\n" + b"Bo:9\n" * 500)
    assert read(packed, "t.csv.gz").columns[1].keys[:2] == [3, 9]
    with pytest.raises(InputError, match="whole gzip"):
        read(packed[:30], "t.csv.gz")
    monkeypatch.setattr("executors.files.formats.text.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        read(packed, "t.csv.gz")
