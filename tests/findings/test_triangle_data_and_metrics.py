DATA, METRICS = "triangle/05-data", "triangle/06-metrics"


def test_both_counts_are_the_papers(published):
    links = published(DATA, "triangle-table-1")["Links"]
    assert links.to_dict() == {"ml-100k": 82_520, "ml-1m": 836_478}
    evidence = published(DATA, "evidence-T1", 0)
    assert set(evidence["data"]) == set(links.index)
    assert set(evidence["outcome"]) == {"holds"}


def test_the_top_tenth_outweighs_the_bottom_half(published):
    table = published(DATA, "triangle-long-tail")
    assert (table.loc["The top tenth of the items"] > 3 * table.loc["The bottom half"]).all()


def test_links_come_in_bursts(published):
    table = published(DATA, "triangle-time-gaps")
    assert table.loc["In the same second"].between(45, 55).all()
    assert (table.loc["Within a minute"] > 75).all()


def test_only_mass_diffusion_and_cosra_gain_from_contests_between_users(published):
    table = published(METRICS, "triangle-two-aucs")
    assert set(table.index[table["Difference low"] > 0]) == {"MD", "CosRA"}
    assert table.loc["MD", "Across users low"] > table.loc["ICF", "Across users high"]
    lead = table.loc["MD"] - table.loc["ICF"]
    assert abs(lead["Within a user"]) < lead["Across users"] / 5


def test_random_lists_are_diverse_and_novel(published):
    table = published(METRICS, "triangle-random")
    random = table.loc["Random"]
    assert (
        random["Hamming distance ↑ low"] > table.loc[["MD", "HC"], "Hamming distance ↑ high"]
    ).all()
    for metric in ("Intra-similarity ↓", "Popularity ↓"):
        assert random[f"{metric} high"] < table.loc["MD", f"{metric} low"]
