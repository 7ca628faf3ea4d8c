"""What max-margin claims for rounded weights."""

from running import save_bits


def test_max_margin_claims_its_bound_only_for_weights_that_reach_it(robam):
    save_bits("a.npy", 8, 60), save_bits("b.npy", 8, 50)
    for bits, reached in (2, False), (8, True):
        options = ["--method", "max-margin", "--weight-bits", bits]
        found = robam.json("train", "a.npy", "b.npy", *options, "-o", "m")
        assert (found["margin"] >= 0.99 * found["margin_bound"]) == reached
        assert ("rounding" not in found["stop_reason"]) == reached, found["stop_reason"]
