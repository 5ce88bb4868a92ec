"""Rosters as people save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import catan_lab as cl
from catan_lab.lessons.roster import ClassKey, read_roster

NAMES = ["Ada Lee", "山田　太郎", "Jürgen O'Neil"]


def read(tmp_path, content):
    path = tmp_path / "names.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(path)


@pytest.mark.parametrize(
    "text",
    [
        "name\nAda Lee\n山田　太郎\nJürgen O'Neil",
        "Ada Lee\n山田　太郎\nJürgen O'Neil\n\n",
        "Ada Lee,,\n山田　太郎,,\n,,\nJürgen O'Neil,,\n",
        "Ada Lee;\n山田　太郎;\nJürgen O'Neil;\n",
        "\ufeffClass 9b, autumn;;\r\n;;\r\nID;Name;\r\n1; Ada\xa0Lee ;\r\n;;\r\n2;山田　太郎;\r\n"
        '3;"Ju\u0308rgen O\'Neil";\r\n',
        "sep=;\nStudent;Student name\n7;Ada Lee\n8;山田　太郎\nStudent;Student name\n9;Jürgen O'Neil\n",
        "Surname\tFirst_Name\tEmail\nLee\tAda\ta\n\t山田　太郎\tb\nO'Neil\tJürgen\tc\n",
        "名簿\n番号,氏名\n1,Ada Lee\n2,山田　太郎\n3,Jürgen O'Neil\n",
        "Students\nName;Email\nAda Lee;a\n山田　太郎;b\nJürgen O'Neil;c\n",
        "Students,,\n,,\nName,Email,\nAda Lee,a,\n山田　太郎,b,\nJürgen O'Neil,c,\n",
    ],
)
def test_a_roster_gives_the_same_names_however_it_is_saved(tmp_path, text):
    assert read(tmp_path, text) == NAMES


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('name\n"Lee, Sam"\nRoe, Jo\n', ["Lee, Sam", "Roe, Jo"]),
        ("name\nSam\nsam\nSam (2)\nSam\n", ["Sam", "sam (2)", "Sam (2) (2)", "Sam (3)"]),
        ("=1+1\nAda\n", ["=1+1", "Ada"]),
        ("姓,名\n山田,太郎\n", ["山田 太郎"]),
        ("name\n=1+1\nNA\n007\n", ["=1+1", "NA", "007"]),
    ],
)
def test_odd_names_are_kept(tmp_path, text, names):
    assert read(tmp_path, text) == names


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("", "no names"),
        ("name,email\n", "no names"),
        ("name\nJürgen\n".encode("cp1252"), "CSV UTF-8"),
        ("name\n太郎\n".encode("utf-16"), "CSV UTF-8"),
        ("1;Ada\n2;Sam\n", "line 1 has several cells"),
        ("Class 9b\nAda\nSam\n", "could be a title"),
        ("# Exported: today\n# By: me\nAda\n", "could be a title"),
        ("Chemistry\n\nAda\nSam\n", "could be a title"),
        ("id,name\n1,Ada\n2,\n", "line 3 has no name"),
        ("id,name\n1,Lee, Sam\n", "line 2 has more cells"),
        ("name;id\nAda;1\nTotal;1\n", "does not look like a student"),
        ("Ada,Student\nSam,Student\n", "does not look like a student"),
        ("name,name\nAda,Sam\n", "several columns"),
        ('name\n"Ada\nSam\n', "quotation mark"),
        ("name\n" + "Ada\n" * 2001, "up to 2,000"),
        ("name\n" + "Ada\n" * 600_000, "over the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_doubtful_roster_is_refused_with_its_cause(tmp_path, content, told):
    with pytest.raises(cl.CatanError, match=told):
        read(tmp_path, content)


@given(
    st.lists(
        st.text('ab/\\.:,;"é太 ', min_size=1, max_size=6).map("x{}".format) | st.sampled_from(["..", "CON", "/"]),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
)
def test_every_student_gets_a_seed_and_a_safe_folder_of_their_own(tmp_path_factory, names, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name"), *enumerate(names)])
    key = ClassKey()
    key.enrol(read(tmp_path_factory.mktemp("roster"), text.getvalue()), None)
    seeds, folders = zip(*key.students.values(), strict=True)
    assert len(set(seeds)) == len({folder.casefold() for folder in folders}) == len(names)
    assert [folder for folder in folders if set(folder) & set('/\\:"') or folder[-1] in ". " or folder == "CON"] == []


def test_a_seed_follows_from_the_name_and_not_from_the_order():
    one, other, reseeded = ClassKey(), ClassKey(), ClassKey()
    one.enrol(NAMES, None)
    other.enrol(NAMES[::-1], None)
    reseeded.enrol(NAMES, 1)
    assert one.students == other.students != reseeded.students
