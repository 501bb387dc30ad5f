import pytest

import recdiv as rd
from recdiv.data.lists import read_lists


def test_a_file_and_a_frame(tmp_path):
    (tmp_path / "a.csv").write_text("Fold;item_id;score;Rank;userId\n0;007;.5;1;3\n1;007;.2;1.0;3")
    lists = read_lists(tmp_path / "a.csv")
    assert lists.to_dict("split")["data"] == [[3, 1, "007", 0], [3, 1, "007", 1]]
    assert list(lists) == ["user", "rank", "item", "fold"]
    assert read_lists(lists).equals(lists)
    assert list(read_lists(lists.drop(columns="fold")[:1])) == ["user", "rank", "item"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,rank,item\n1,first,5", "line 2: rank 'first' is not a number"),
        ("user,rank,item\n1,0.93,5", "line 2: rank '0.93' is not a whole number"),
        ("user,rank,item\n1,1e30,5", "line 2: rank .1e30. is too large"),
        ("user,rank,item\n1,1,5\n2,1,5\n1,2,5", "line 4: item '5' comes twice"),
        ("user,rank,item,fold\n1,1,5,0\n1,1,6,0", "line 3: rank '1' comes twice"),
        ("user,item\n1,5", "no rank column among 'user', 'item'; correct the header"),
        ("1,1,5", "has no header that names its columns, such as user,rank,item"),
    ],
)
def test_bad_lists(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(rd.RecdivError, match=message):
        read_lists(tmp_path / "a.csv")
