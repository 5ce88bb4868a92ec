"""Rosters as people save them."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.course import class_of

import catan_lab as cl
from catan_lab.lessons.roster import ClassKey, load_class, read_roster

NAMES = ["Ada Lee", "山田　太郎", "Jürgen O'Neil"]


ROSTERS = Path(__file__).parent / "inputs"


def roster_of(tmp_path, content, *chosen):
    path = tmp_path / "names.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(path, *chosen)


def read(tmp_path, content, *chosen):
    """The names under which the students are enrolled."""
    key = ClassKey()
    key.enrol(roster_of(tmp_path, content, *chosen).entries, None)
    return list(key.students)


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
        ("1;Ada\n2;Sam\n", "the columns are '1', 'Ada'; put the heading"),
        ("Nom,Role\nAda,Student\nSam,Student\n", "the columns are 'Nom', 'Role'.*--name"),
        ("Surname,Rufname\nLee,Ada\n", "the columns are 'Surname', 'Rufname'"),
        ("Student,Nom\n1001,Ada\n", "the columns are 'Student', 'Nom'"),
        ("Names of 9b\nAda\nSam\n", "could be a title"),
        ("id,name\n1,Ada\n1,Sam\n", "lines 2 and 3 both have '1'"),
        ("Class 9b\nAda\nSam\n", "could be a title"),
        ("# Exported: today\n# By: me\nAda\n", "could be a title"),
        ("Chemistry\n\nAda\nSam\n", "could be a title"),
        ("id,name\n1,Ada\n2,\n", "line 3 has no name"),
        ("id,name\n1,Lee, Sam\n", "line 2 has more cells"),
        ("Email\nada@example.org\n", "the columns are 'Email'"),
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
    key.enrol(roster_of(tmp_path_factory.mktemp("roster"), text.getvalue()).entries, None)
    seeds, folders, *_ = zip(*key.students.values(), strict=True)
    assert len(set(seeds)) == len({folder.casefold() for folder in folders}) == len(names)
    assert [folder for folder in folders if set(folder) & set('/\\:"') or folder[-1] in ". " or folder == "CON"] == []


def test_a_seed_follows_from_the_name_and_not_from_the_order():
    assert class_of(NAMES).students == class_of(NAMES[::-1]).students != class_of(NAMES, 1).students


@pytest.mark.parametrize(
    "text",
    [
        "Surname,Given names\nLee,Ann\nLee,Bo\n",
        "Full name,Last name\nAnn Lee,Lee\nBo Lee,Lee\n",
        "Name,Last name\nAnn Lee,Lee\nBo Lee,Lee\n",
        "Name,Surname\nAnn,Lee\nBo,Lee\n",
        "Name;Vorname\nLee;Ann\nLee;Bo\n",
        "Student,Surname,Forenames\n1001,Lee,Ann\n1002,Lee,Bo\n",
        "Student names\nAnn Lee\nBo Lee\n",
        "Family name(s),First name(s),Quiz\nLee,Ann,1\nLee,Bo,2\n",
        "学籍番号,氏名（漢字）,氏名（カナ）\n1,Ann Lee,アン\n2,Bo Lee,ボー\n",
        "名字,名前\nAnn,Lee\nBo,Lee\n",
        "Name,Quiz\nDate,1 May\nPoints,10\nAnn Lee,9\nBo Lee,8\nAverage,8.5\nTotal: 2,\n",
        "ID,Name,Quiz\n1,Ann Lee,9\n2,Bo Lee,8\nAverage,,8.5\n,Spread,0.5\n001.0,Ann Lee,9\n3,Total,17\n",
        "Name,Email,Role\nAnn Lee,a,Learner\nBo Lee,,\nCy Roe,c,Mentor\nDi Roe,d,Student assistant\n",
        "Name,Type\nAnn Lee,Regular\nBo Lee,Exchange student\nCy Roe,Teacher\n",
        "名簿,\n出席番号,氏名\n1,Ann Lee\n2,Bo Lee\n,担任 山田\n合計,2名\n",
    ],
)
def test_usual_headings_are_known_and_other_rows_are_no_students(tmp_path, text):
    assert read(tmp_path, text) == ["Ann Lee", "Bo Lee"]


@pytest.mark.parametrize(
    ("file", "students", "passed_over"),
    [
        ("gradebook.csv", {"Okafor, Nia": ["7001"], "Berg, Tove": ["7002"]}, ["Points Possible", "Student, Test"]),
        ("gradebook_with_posting_row.csv", {"Okafor, Nia": ["7001"], "Berg, Tove": ["7002"]}, ["Manual", "Points"]),
        ("with_staff.csv", {"Ivo Petrov": ["100"]}, ["Marsh", "Quill"]),
        ("japanese_heading.csv", {"青木 蓮": [], "森田 葵": []}, []),
    ],
)
def test_an_export_gives_its_students_and_lists_the_rest(file, students, passed_over):
    roster = read_roster(ROSTERS / file)
    assert {entry.name: list(entry.ids.values())[:1] for entry in roster.entries} == students
    assert all(word in line for word, line in zip(passed_over, roster.passed_over, strict=True))


def test_a_student_called_date_is_known_by_their_id(tmp_path):
    assert read(tmp_path, "name,id\nDate,\nDate,7\n") == ["Date"]


def test_unusual_columns_are_chosen(tmp_path):
    text = "Liste\nMatricule;Nom;Prénom;Note\n007;Lee;Ann;1\n;Moyenne;;1\n"
    (entry,) = roster_of(tmp_path, text, ["prénom", "Nom"], "Matricule").entries
    assert entry == ("Ann Lee", {"matricule": "7"}, {"Matricule": "007", "Nom": "Lee", "Prénom": "Ann"})
    assert read(tmp_path, "Teilnehmer\nLee, Ann\n", ["Teilnehmer"]) == ["Lee, Ann"]
    with pytest.raises(cl.ReadError, match="no column is headed 'Name'; the columns are 'Matricule', 'Nom'"):
        read(tmp_path, text, ["Name"])


def enrolled(tmp_path, *rosters):
    """The students after each roster in turn, by way of the class file."""
    key, stages = ClassKey(), []
    for text in rosters:
        key.enrol(roster_of(tmp_path, text).entries, None)
        key.save(tmp_path / "class.json")
        key = load_class(tmp_path / "class.json")
        stages.append(key.students)
    return stages


NAMESAKES = st.sampled_from(["Sam", "sam", "Jo"])


@given(st.lists(st.dictionaries(st.integers(1000, 1004), NAMESAKES, min_size=1), max_size=4))
def test_an_id_keeps_its_folder_and_seed_whoever_joins_leaves_or_is_renamed(tmp_path_factory, lists):
    rosters = ["id,name\n" + "".join(f"{id_},{name}\n" for id_, name in listed.items()) for listed in lists]
    first = {}
    for listed, students in zip(lists, enrolled(tmp_path_factory.mktemp("class"), *rosters), strict=True):
        present = {int(one.ids["id"]): name.split()[0] for name, one in students.items() if not one.has_left}
        assert present == listed
        assert all(first.setdefault(one.ids["id"], one[:2]) == one[:2] for one in students.values())
        assert len(students) == len(first) == len({folder.casefold() for _, folder in first.values()})


@pytest.mark.parametrize("later", ["Al Bo Cy", "Bo Al Cy", "Cy", "Cy Bo"])
def test_a_list_that_is_numbered_anew_gives_nobody_anothers_folder(tmp_path, later):
    def numbered(names):
        return "ID,Name\n" + "".join(f"{number},{name}\n" for number, name in enumerate(names.split(), 1))

    with pytest.raises(cl.ReadError, match=r"numbered anew, since \d was '(Bo|Cy)'"):
        enrolled(tmp_path, numbered("Bo Cy"), numbered(later))
    first, without_numbers = enrolled(tmp_path, numbered("Bo Cy"), "\n".join(["Name", *later.split()]))
    assert all(without_numbers[name][:2] == student[:2] for name, student in first.items())


@pytest.mark.parametrize("corrected", ["Sam Leigh", "Sam Lee"])
def test_a_short_id_keeps_its_student_when_a_name_is_corrected(tmp_path, corrected):
    rosters = (f"id,name\n1,Sam Lee\n2,{name}\n" for name in ("Sam Le", corrected))
    before, after = ([student[:2] for student in students.values()] for students in enrolled(tmp_path, *rosters))
    assert after == before


def test_a_namesake_who_joins_higher_up_takes_nothing(tmp_path):
    rosters = [(ROSTERS / f"namesake_{when}.csv").read_text(encoding="utf-8") for when in ("before", "after")]
    before, after = enrolled(tmp_path, *rosters)
    assert (after["Sam Lee"], after["Sam Lee (2)"].ids) == (before["Sam Lee"], {"email": "sam.a@example.org"})


def test_a_shared_address_makes_a_corrected_id_the_same_student_but_not_a_sister(tmp_path):
    rosters = (f"id,name,email\n{row},home\n" for row in ("1,Ann", "2,Ann", "3,Bea"))
    first, corrected, later = enrolled(tmp_path, *rosters)
    assert (corrected["Ann"][:2], later["Ann"].has_left, later["Bea"].folder) == (first["Ann"][:2], True, "Bea")


def test_a_class_without_ids_gains_them_by_name_but_a_namesake_is_not_guessed(tmp_path):
    stages = enrolled(tmp_path, "name\nSam\nSam\n", "name,email\nSam,a\nSam,b\n", "sid,email,name\n2,B,Samuel\n")
    assert (stages[2]["Samuel"].seed, stages[2]["Sam"].has_left) == (stages[0]["Sam (2)"].seed, True)
    with pytest.raises(cl.ReadError, match="cannot tell which 'Sam' is which"):
        enrolled(tmp_path, "name\nSam\n", "name,email\nSam,a\nSam,b\n")


@pytest.mark.parametrize(
    "rosters", [("name\nSam\nSam\n", "name\nSam\n"), ("番号,氏名\n1,Sam\n2,Sam\n", "番号,氏名\n2,Sam\n")]
)
def test_which_of_two_namesakes_has_left_is_not_guessed(tmp_path, rosters):
    with pytest.raises(cl.ReadError, match="cannot tell which 'Sam' is which"):
        enrolled(tmp_path, *rosters)
    *_, last = enrolled(tmp_path, rosters[0], "id,name\n1,Sam\n2,Sam\n", "id,name\n2,Sam\n")
    assert [name for name, student in last.items() if student.has_left] == ["Sam"]


def test_rows_above_the_heading_are_listed(tmp_path):
    (told,) = roster_of(tmp_path, "Ann Bell\nBell, Tom\nCy, Roe\n", ["Bell"]).passed_over
    assert told == "passed over line 1, 'Ann Bell': it stands above the heading"
