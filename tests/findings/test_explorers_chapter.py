def test_the_errors_prefer_a_small_alpha_and_the_lists_the_largest(published):
    best = published("beyond/09-explorers", "explorer-best-alpha")["Best mean"]
    assert set(best[["MAE", "MAE, clipped"]]) <= {"α = 0.1", "α = 0.2", "α = 0.3"}
    assert set(best[["Precision", "Personal-diversity error"]]) == {"α = 1"}
