PAGE = "pcf/07-alpha"
ERROR, PRECISION = "Eq. 4 ↓", "Precision ↑"


def test_the_only_large_change_is_the_first_step_of_the_unclipped_error(published):
    gaps = published(PAGE, "pcf-alpha-gaps")
    others = published(PAGE, "evidence-P2", 0).query("second != 'α = 0'")["mean"].abs()
    assert gaps.loc["α = 0", "Unclipped"] > 10 * max(others.max(), gaps["Clipped"].abs().max())


def test_nothing_beats_the_papers_alpha_until_predictions_are_clipped(published):
    evidence = published(PAGE, "evidence-P2", 0).set_index("second")
    assert (evidence["mean"] < 0).all()
    assert evidence.query("outcome != 'holds'")["outcome"].to_dict() == {
        "α = 0": "undecided",
        "α = 0.3": "undecided",
    }
    assert evidence["mean"].idxmax() == "α = 0.3"
    assert published(PAGE, "pcf-alpha-gaps").loc["α = 0.1", "Clipped high"] < 0


def test_eq_4_falls_in_the_first_step_and_the_control_gains_nothing(published):
    table = published(PAGE, "pcf-alpha-lists")
    level = table.loc[["α = 0.1", "α = 0.2", "α = 0.9"], ERROR]
    assert level.max() < min(0.75 * table.loc["α = 0", ERROR], 1.03 * level.min())
    assert (table[f"{ERROR} high"].filter(like="Shuffled") > table.loc["α = 0", ERROR]).all()


def test_the_far_end_is_best_but_the_controls_precision_jumps_too(published):
    table = published(PAGE, "pcf-alpha-lists")
    end, nearer = table.loc["α = 1"], table.loc[["α = 0", "α = 0.1", "α = 0.2", "α = 0.9"]]
    assert end[f"{ERROR} high"] < nearer[f"{ERROR} low"].min()
    jumped = table.loc[["α = 1", "Shuffled, α = 1"]]
    assert jumped[f"{PRECISION} low"].min() > nearer[f"{PRECISION} high"].max()
    assert jumped[PRECISION].max() < table.loc["Most popular", PRECISION]
