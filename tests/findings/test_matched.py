MATCHED, RIVALS, DOMAINS = "beyond/06-matched-lists", "beyond/07-rivals", "beyond/08-other-domains"
HELD_OUT, NDCG = "Held-out diversity error ↓", "nDCG ↑"


def test_aiming_at_eq_4_makes_it_vanish_cheaply(published):
    table = published(MATCHED, "matched-eq-4")
    kept = table.loc["Matched, own history"] / table.loc["EASE"]
    assert kept["Personal-diversity error ↓"] < 0.05
    assert kept[NDCG] > 0.99


def test_copying_the_history_fails_on_the_future_and_the_forecast_passes(published):
    table = published(MATCHED, "matched-held-out")
    error, low, high = (table[HELD_OUT + end] for end in ("", " low", " high"))
    assert low["Matched, own history"] > high["Random"] > high["Matched, one target"]
    assert low["Matched, one target"] < error["Matched, searched target"]
    assert high["Matched"] < min(low["Matched, one target"], low["Matched, searched target"])
    gains = published(MATCHED, "matched-gains")["%"]
    assert gains["Error removed, of EASE's"] > 27
    assert gains["nDCG kept, of EASE's"] > 98


def test_our_claim_holds_and_its_personal_part_is_the_smaller(published):
    evidence = published(MATCHED, "evidence-B2", 0)
    assert set(evidence["outcome"]) == {"holds"}
    over_ease, over_control, _ = evidence["mean"]
    assert over_control / over_ease < 0.5


def test_every_group_gains_and_long_histories_most(published):
    table = published(MATCHED, "matched-by-length")
    assert (table["Error, % of EASE's high"] < 100).all()
    assert table["Error, % of EASE's"].is_monotonic_decreasing


def test_matched_lists_win_on_both_held_out_errors_and_lose_on_the_rest(published):
    table = published(RIVALS, "rivals-equal-accuracy")
    ours, rivals = table.loc["Matched"], table.drop("Matched")
    assert (
        ours["Held-out error ↓ high"] < ours["By Jaccard ↓ low"] < ours["By Jaccard ↓ high"] < 100
    )
    assert ours["Miscalibration ↓ low"] > 100 > ours["List diversity ↑ high"]
    assert (rivals[["Held-out error ↓ low", "List diversity ↑ low"]] > 100).all(axis=None)
    assert (rivals["Miscalibration ↓ high"] < 100).all()
    assert set(rivals["Miscalibration ↓"].nsmallest(2).index) == {"Calibrated", "xQuAD"}


def test_the_base_model_decides_accuracy(published):
    ndcg = published(RIVALS, "rivals-curves", 0).query("metric == 'ndcg' and model != 'Random'")
    is_pcf = ndcg["model"].str.startswith("PCF")
    assert ndcg["mean"][is_pcf].max() < ndcg["mean"][~is_pcf].min()
    table = published(RIVALS, "every-model")
    on_ease = ["EASE", "Calibrated", "Matched"]
    assert table.loc[on_ease, f"{NDCG} low"].min() > table.drop(on_ease)[f"{NDCG} high"].max()
    assert (table[HELD_OUT] > table.loc["Random", HELD_OUT]).mean() > 0.5


def test_matching_travels_and_harms_no_group(published):
    verdicts = published(DOMAINS, "domains-matched")["Verdict"]
    assert verdicts.str.startswith("holds").tolist() == [True] * 4
    groups = published(DOMAINS, "domains-by-length", 2)
    assert (groups["Error"] < 100).all()
    assert groups["nDCG"].min() > 97 > groups["nDCG low"].min()
    assert groups["Error"].groupby("Data").is_monotonic_decreasing.all()


def test_pcfs_verdicts_depend_on_the_data(published):
    table = published(DOMAINS, "domains-verdicts", 2)
    assert table.loc["P9", "Equations"].str.contains("⚠").all()
    prose = table["Prose"].str.partition(":")[0].unstack()[["ml-100k", "ml-1m", "movietweetings"]]
    assert prose.loc["P9"].tolist() == ["does not hold", "does not hold", "holds"]
    control = published(DOMAINS, "domains-effects", 2).loc["Precision: PCF vs shuffled"]
    assert control.loc["movietweetings", "Change, % high"] < 0
    assert prose.loc["P8"].tolist() == ["holds", "holds", "does not hold"]


def test_both_methods_gain_least_on_the_sparsest_data(published):
    effects = published(DOMAINS, "domains-effects", 2)
    for effect in ("Held-out error: Matched vs EASE", "Eq. 4: PCF vs shuffled"):
        assert effects.loc[effect, "Change, %"].idxmax() == "movietweetings"
    seen = effects.loc["Eq. 4: PCF vs shuffled", "Change, % high"] < 0
    assert seen[~seen].index.tolist() == ["movietweetings"]
    assert (effects.loc["Rating error: PCF vs shuffled", "Change, % high"] > 0).all()
