import json
import os
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest

import robam

ATTACKS = ["noise:sigma=1,2", "pgd:eps=0.6"]


def untimed(rows):
    return pd.DataFrame(rows).drop(columns="seconds")


def test_a_rule_scores_as_the_method_that_it_copies(ab):
    seen = []

    def correlation(a, b, seed):
        seen.append((len(a), seed))
        return a.T @ b

    rows = robam.compare(
        *ab, methods=["hebbian", correlation], attacks=ATTACKS, pairs=[3, 5], seeds=[4, 9]
    )
    assert seen == [(3, 4), (5, 4), (3, 9), (5, 9)]
    table = untimed(rows).drop(columns="method").set_index("name")
    assert len(table) == 2 * 2 * 2 * 3 * 2
    assert table["recalled"].nunique() > 2
    assert table.loc["hebbian"].to_csv(index=False) == table.loc["correlation"].to_csv(index=False)
    assert all(row["seconds"] > 0 for row in rows)

    groups = pd.DataFrame(rows).groupby(["name", "pairs", "attack", "from"], sort=False)
    summary = pd.DataFrame(rows.summary())
    assert np.allclose(summary["recalled"], groups["recalled"].mean())
    assert np.allclose(summary["output_mse_spread"], groups["output_mse"].std())
    assert np.array_equal(summary["flips_least"], groups["flips"].min())
    assert "image/svg+xml" in rows._repr_html_()
    assert "correlation" in rows.report()
    assert pickle.loads(pickle.dumps(rows)).summary() == rows.summary()


def test_rows_are_those_of_the_command(ab, command):
    np.save("a.npy", ab[0]), np.save("b.npy", ab[1])
    flags = ["--method", "sra:hidden=32", "--attack", ATTACKS[0], "--attack", ATTACKS[1], "--json"]
    theirs = untimed(json.loads(command("compare", "a.npy", "b.npy", *flags))["rows"])
    ours = untimed(robam.compare(*ab, methods=robam.BAM("sra", hidden=32), attacks=ATTACKS))
    pd.testing.assert_frame_equal(ours, theirs, check_like=True, check_exact=True)


def test_a_fitted_memory_is_not_trained_again(ab):
    ready = robam.BAM("hebbian").fit(ab[0][:2], ab[1][:2])
    rows = robam.compare(*ab, methods={"mine": ready}, attacks="clean", seeds=1)
    assert {(row["name"], row["pairs"], row["seconds"]) for row in rows} == {("mine", 2, None)}


def test_default_methods_and_progress(ab):
    steps = []
    rows = robam.compare(*ab, attacks="clean", seeds=1, progress=lambda *step: steps.append(step))
    count = len({row["name"] for row in rows})
    assert count > 1
    assert steps == [("comparing", done + 1, count) for done in range(count)]


def test_default_methods_suit_the_pairs_that_are_used(command):
    np.save("a.npy", np.random.default_rng(0).random((1000, 60)) < 0.5)
    flags = ["--pairs", 2, "--seeds", 1, "--attack", "clean", "--json"]
    theirs = json.loads(command("compare", "a.npy", *flags))["rows"]
    ours = robam.compare("a.npy", pairs=2, seeds=1, attacks="clean")
    assert [row["name"] for row in ours] == [row["name"] for row in theirs]


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
def test_a_rules_list_is_layers_even_if_another_reading_stores_more():
    a, b = np.random.default_rng(0).choice([-1.0, 1.0], (2, 3, 40))
    matrix = a.T @ b / 40  # It would store the pairs as the matrix of each direction.
    bam = robam.BAM(lambda a, b: [matrix, matrix]).fit(a, b)
    assert np.allclose(bam.field(a=a), np.tanh(a @ matrix) @ matrix, atol=1e-4)


def test_a_notebook_does_not_round_failures_away():
    cells = robam.Table([{"recalled": 0.99999, "stored": 2000 - 1 / 3, "n": 10.0}])._repr_html_()
    assert "<td>0.9999</td><td>1999.667</td><td>10</td>" in cells


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"attacks": "fog"}, "fog"),
        ({"pairs": 6}, "pairs is 6"),
        ({"seeds": [1, 1]}, "twice"),
        ({"rounds": 0}, "rounds"),
        ({"methods": []}, "empty"),
        ({"methods": [pytest.fail, "sra:hiden=3"]}, "hiden"),
        ({"methods": [pytest.fail, 3]}, "not a method"),
        ({"methods": [robam.BAM(threshold=0.5)]}, "threshold"),
        ({"methods": [robam.BAM(pytest.fail, epochs=3)]}, "no options"),
        ({"pairs": 2.5}, "whole number"),
    ],
)
def test_bad_input_is_refused_before_any_run(ab, options, message):
    with pytest.raises(ValueError, match=message):
        robam.compare(*ab, **{"methods": pytest.fail} | options)


def test_a_dask_cluster_gives_the_serial_rows(ab, tmp_path):
    from distributed import Client, LocalCluster

    def correlation(a, b):
        (tmp_path / f"{os.getpid()}.ran").touch()
        return a.T @ b

    methods = ["exponential", "sra", "max-margin", robam.BAM("hebbian").fit(*ab), correlation]
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        workers = set(client.run(os.getpid).values())
        spread = robam.compare(*ab, methods=methods, attacks=ATTACKS)
    ran_in = {int(path.stem) for path in tmp_path.glob("*.ran")}
    assert ran_in and ran_in <= workers - {os.getpid()}
    assert untimed(spread).equals(untimed(robam.compare(*ab, methods=methods, attacks=ATTACKS)))
