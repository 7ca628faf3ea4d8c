"""The modern Hopfield network, Hopfield's own rule, and functions as memories."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from test_vectors import DISTANCES, distances, gaussian, moved, rivals, unit

import robam
from robam import BAM


def similarities(cues, rows, distance):
    if distance == "cosine":
        return unit(cues) @ unit(rows).T
    return -(distances(cues, rows, distance) ** 2) / 2


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
@pytest.mark.parametrize(("distance", "beta"), [("cosine", 6), ("euclidean", 0.25)])
def test_a_cue_recalls_the_partner_with_most_of_the_softmax(distance, beta):
    a, b = gaussian(100, 20, 1), gaussian(100, 30, 2)
    cues = a + 0.5 * gaussian(100, 20, 3)
    bam = BAM(beta=beta, distance=distance).fit(a, b)
    shares = softmax(beta * similarities(cues, a, distance), axis=1)
    np.testing.assert_allclose(bam.field(a=cues), shares @ b, atol=1e-12)
    held = shares.max(1) > 0.5
    assert 0 < held.sum() < 100
    result = bam.recall(a=cues, plain=True)
    np.testing.assert_array_equal(result.index, np.where(held, shares.argmax(1), -1))
    assert set(result.outcome[~held]) == {"spurious"}
    np.testing.assert_array_equal(np.isnan(bam.predict(cues)).all(1), ~held)

    own = [np.diag(softmax(beta * similarities(x, x, distance), axis=1)) > 0.5 for x in (a, b)]
    stored = own[0] & own[1]
    np.testing.assert_array_equal(bam.stored_, stored)
    radius = bam.certify().from_a.radius
    assert (radius[~stored] == -1).all()
    assert (radius > 0).sum() > 10
    edge = moved(a, a[rivals(a, distance)[0]], radius.clip(0), distance)
    assert (np.diag(softmax(beta * similarities(edge, a, distance), axis=1))[stored] > 0.5).all()


@pytest.mark.parametrize("kind", [*DISTANCES, "bits"])
def test_the_energy_is_that_of_ramsauer_and_others(kind):
    x = np.sign(gaussian(30, 16)) if kind == "bits" else np.float32(unit(gaussian(30, 16)))
    beta, state = 20, np.float32(unit(gaussian(10, 16, 1)) * (1 if kind == "cosine" else 1.5))
    bam = BAM(beta=beta, distance=None if kind == "bits" else kind).fit(x)
    lengths = (state**2).sum(1) / 2 + (x**2).sum(1).max() / 2
    paper = -logsumexp(beta * state @ x.T, axis=1) / beta + lengths + np.log(30) / beta
    np.testing.assert_allclose(bam.energy(state), paper, rtol=1e-5)
    np.testing.assert_allclose(bam.energy(state, state), 2 * paper, rtol=1e-5)
    for _ in range(4):
        before, state = bam.energy(state), bam.field(a=state)
        assert (bam.energy(state) <= before + 1e-6).all()


def test_hopfields_rule_has_no_diagonal():
    x = np.sign(gaussian(4, 80))
    np.testing.assert_array_equal(BAM("hopfield").fit(x).weights_[0], x.T @ x - 4 * np.eye(80))
    other = BAM("hopfield").fit(x, x[::-1])
    np.testing.assert_array_equal(other.weights_[0], x.T @ x[::-1])
    assert "Hebbian" in other.summary_["notes"][0]


def attention(cues, keys, values, beta=50):
    return softmax(beta * np.nan_to_num(cues) @ keys.T, axis=1) @ values


@pytest.mark.parametrize("real", [False, True])
def test_a_function_stands_as_a_method(real):
    a, b = ((unit if real else np.sign)(gaussian(40, width, width)) for width in (48, 64))
    bam = BAM().fit(a, b)
    attack = f"noise:sigma={0.3 if real else 2}"
    rows = bam.evaluate(attack, method=attention, trials=1)
    answers = attention(bam.attack(attack).cues_a, a, b)
    if real:
        right = np.diag(distances(answers, b, "cosine")) <= bam.certify().from_b.radius
    else:
        right = (np.sign(answers) == b).all(1)
    assert 0 < rows[0]["recalled"] == right.mean() < 1
    assert [row["from"] for row in rows] == ["a", "b"]
    assert rows[0]["input_mse"] == bam.evaluate(attack, trials=1)[0]["input_mse"]
    assert bam.evaluate(a=a, b=b, method=lambda cues: -attention(cues, a, b))[0]["recalled"] == 0

    methods = ["exponential", robam.sweep(attention, beta=[1e-4, 50])]
    table = robam.compare(a, b, methods=methods, attacks=attack, seeds=1)
    assert [row["stored"] for row in table[::2]] == [40, 0, 40]
    assert table[-2]["recalled"] == right.mean()
    assert table[-1]["flips"] == -1
    assert "attention" in table.report()


def test_a_function_of_cues_alone_answers_one_way_and_may_give_labels():
    a, labels = np.sign(gaussian(6, 50)), np.array(list("uvwxyz"))

    def nearest(x):
        return labels[(x @ a.T).argmax(1)]

    rows = robam.compare(a, labels, methods=nearest, attacks=["clean", "worst:flips=25"], seeds=1)
    assert [row["recalled"] for row in rows] == [1, 0]
    bam = BAM().fit(a)
    (refused,) = bam.evaluate("clean", method=lambda cues: 0 * cues)
    assert (refused["no-match"], refused["lookup_recalled"]) == (18, 1)
    with pytest.raises(ValueError, match="gave 6 answers of 3 values"):
        bam.evaluate("clean", method=lambda cues: cues[:, :3])


@pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")
@pytest.mark.parametrize("kind", [*DISTANCES, "bits"])
@pytest.mark.parametrize("labels", [False, True])
def test_torch_learns_beta_and_the_keys(kind, labels):
    torch = pytest.importorskip("torch")
    a, b = gaussian(12, 16, 1), gaussian(12, 10, 2)
    if kind == "bits":
        a, b = np.sign(a), np.sign(b)
    pairs = robam.read_pairs(
        a, np.arange(12) % 5 if labels else b, distance=None if kind == "bits" else kind
    )
    bam = BAM(beta=0.5).fit(pairs)
    module, cues = bam.to_torch(learn=True), a + 0.3 * gaussian(12, 16, 3)

    def same_fields(memory, cues):
        np.testing.assert_allclose(
            module(torch.tensor(cues)).detach(), memory.field(a=cues), atol=1e-4
        )

    same_fields(bam, cues)
    np.testing.assert_array_equal(robam.from_torch(module, pairs).pairs_.a, pairs.a)
    adam = torch.optim.Adam(module.parameters(), lr=0.05)
    for _ in range(5):
        adam.zero_grad()
        (module(torch.tensor(cues)) - torch.tensor(pairs.b)).square().mean().backward()
        adam.step()
    trained = robam.from_torch(module, pairs)
    assert trained.beta == module.beta != pytest.approx(0.5)
    np.testing.assert_array_equal(trained.pairs_.a, module.a.detach())
    assert not np.array_equal(trained.pairs_.a, pairs.a)
    cues[0, :5] = np.nan
    same_fields(trained, cues)
    with pytest.raises(ValueError, match="no beta to learn"):
        BAM().fit(pairs).to_torch(learn=True)
