"""A lookup that is too large to be certified unasked."""

import numpy as np
import pytest
from safetensors.numpy import load_file

PAIRS, BITS = 5001, 64


def distances(cues, words):
    return np.bitwise_count(cues[:, None] ^ words[None, :]).astype(int)


@pytest.fixture(params=[PAIRS, 7], ids=["own labels", "shared labels"])
def large(request, robam):
    """The patterns as words, their labels, and the flips that each is proved to survive."""
    words = np.random.default_rng(0).integers(2**64, size=PAIRS, dtype=np.uint64)
    labels = np.arange(PAIRS) % request.param
    np.save("a.npy", words)
    np.save("b.npy", labels)
    said = robam("train", "a.npy", "b.npy", "--coding", "packed", "-o", "m").stdout
    assert "not yet certified" in said
    rivals = [
        distances(words[[pair]], words[labels != labels[pair]]).min() for pair in range(PAIRS)
    ]
    return words, labels, (np.array(rivals) - 1) // 2


def test_guaranteed_is_right_without_a_certificate(robam, large):
    words, labels, radii = large
    assert robam.json("info", "m")["guaranteed_flips"] is None
    random = np.random.default_rng(1)
    masks = [sum(1 << int(k) for k in random.permutation(BITS)[: n % 13]) for n in range(400)]
    cues = words[random.integers(PAIRS, size=400)] ^ np.array(masks, np.uint64)
    np.save("cues.npy", cues)
    results = robam.json("recall", "m", "--a", "cues.npy")["results"]

    covered = distances(cues, words) <= radii
    assert 100 < covered.any(axis=1).sum() < 350
    assert [row["guaranteed"] for row in results] == covered.any(axis=1).tolist()
    for row, pairs in zip(results, covered, strict=True):
        assert not pairs.any() or row["label"] == str(labels[pairs.argmax()])


def test_certify_proves_all_and_can_keep_it(robam, large):
    _, _, radii = large
    assert robam.json("certify", "m")["from_a"]["flips"] == radii.tolist()
    assert "certificate.flips_a" not in load_file("m")
    robam("certify", "m", "--save")
    assert robam.json("info", "m")["guaranteed_flips"] == radii.min()

    # A new pair can shrink any radius, so the certificate must not outlive an edit.
    np.save("more.npy", large[0][:1] ^ np.uint64(1))
    np.save("label.npy", [PAIRS])
    assert robam.json("add", "m", "more.npy", "label.npy", "-o", "m")["guaranteed_flips"] is None
    assert robam.json("certify", "m")["guaranteed_flips"] == 0
    assert robam.json("remove", "m", "--pair", PAIRS, "-o", "m")["pairs"] == PAIRS
    assert robam.json("certify", "m")["from_a"]["flips"] == radii.tolist()
