"""The searches behind the default settings, on validation data: `python defaults.py ml-1m`."""

import sys

import recdiv as rd

TENTHS = [step / 10 for step in range(10)]
AFFORDABLE = {"keep": {"precision": 0.99}}
VARIED = {"metric": "intra_list_diversity", **AFFORDABLE}
SIZES = {"factors": [32, 64], "epochs": [20, 40], "regularisation": [0.03, 0.05, 0.08]}
SEARCHES = [
    (rd.IICF(), {"neighbours": [20, 40, 80, 160], "centred": [True, False]}, {"metric": "mae"}),
    (rd.DivClust(), {"segments": [2, 3, 4, 6]}, {"metric": "mae_clipped"}),
    (rd.SVD(), SIZES, {"metric": "rmse"}),
    (rd.PCF(), {"novelty": [0.05, 0.1, 0.2, 0.4]}, {"metric": "mae"}),
    (
        rd.Hybrid(),
        {"mix": [0.02, 0.05, 0.1, 0.2, 0.5]},
        {"metric": "precision", "protocol": "triangle", "first": 5},
    ),
    (rd.EASE(), {"l2": [125, 250, 500, 1000, 2000]}, {"metric": "precision"}),
    (rd.MMR(), {"strength": TENTHS}, VARIED),
    (rd.DPP(), {"strength": [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3]}, VARIED),
    (rd.XQuAD(), {"strength": [0, 0.1, 0.3, 0.5, 0.7, 0.9]}, VARIED),
    (rd.Calibrated(), {"strength": TENTHS}, {"metric": "miscalibration", **AFFORDABLE}),
]

if __name__ == "__main__":
    data = rd.load(*sys.argv[1:2])
    for model, grid, options in SEARCHES:
        print(model.name, rd.tune(model, grid, data, **options).tuning, "", sep="\n", flush=True)
