PAGE = "pcf/04-pcf"
RATINGS, DIVERSITY, TOTAL = "By ratings (Eq. 1)", "By diversity (Eq. 7)", "Total (Eq. 8)"


def test_on_the_example_no_order_of_votes_changes_and_a_product_is_no_cure(published):
    order = published(PAGE, "pcf-example-votes", 2).groupby("user").rank()
    assert order["UBCF"].equals(order["PCF"])
    ann = published(PAGE, "pcf-example-own-blend")
    assert ann["Mine"].idxmax() == ann["PCF"].idxmin() == "D"
    assert ann.loc["D", "Mine"] > ann.loc["D", "UBCF"]


def test_eq_7_is_almost_constant_and_leaves_fewer_weights_negative(published):
    table = published(PAGE, "pcf-two-similarities")
    spread, negative = table["Standard deviation"], table["Negative, %"]
    assert table.loc[DIVERSITY, "Mean"] > 0.95
    assert spread[DIVERSITY] < spread[RATINGS] / 10
    assert negative[TOTAL] < negative[RATINGS]


def test_pcf_finds_neighbours_of_like_diversity_among_those_tied_by_ratings(published):
    table = published(PAGE, "pcf-neighbours")
    gap, pearson = table["Mean gap in diversity"], table["Mean Eq. 1"]
    assert table.loc["PCF", "Also UBCF's, %"] < 50
    assert gap["PCF"] < 0.6 * gap["UBCF"]
    assert gap["PCF, shuffled"] > 0.9 * gap["UBCF"]
    assert pearson.min() > 0.95
    assert pearson.max() - pearson.min() < 0.005
