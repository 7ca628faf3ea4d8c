"""Do the penalties OWM and GPA make a small attention memory harder to attack?

It trains the keys and values of random pairs, with and without each penalty, and recalls in one
pass from damaged cues. Plain lookup of the same pairs is the yardstick.

Usage: python attention_penalties.py [SEEDS]
"""

import statistics
import sys

import torch
from torch.nn.functional import mse_loss

from robam.torch import Attention, gpa_penalty, owm_penalty

PAIRS, BITS_A, BITS_B = 16, 48, 32
EPOCHS, TRIALS = 200, 25
# The weights of OWM and of GPA in the loss.
VARIANTS = {
    "plain": (0, 0),
    "weak OWM": (1e-5, 0),
    "strong OWM": (1e-3, 0),
    "weak GPA": (0, 0.01),
    "strong GPA": (0, 0.1),
    "both, weak": (1e-5, 0.01),
}


def train(a, b, owm, gpa):
    memory = Attention(a / BITS_A**0.5, b / BITS_B**0.5, beta=1)  # The pairs, at unit length.
    adam = torch.optim.Adam(memory.parameters(), lr=0.02)
    cues = a.clone().requires_grad_(), b.clone().requires_grad_()
    for epoch in range(EPOCHS):
        error = mse_loss(memory(cues[0]), b) + mse_loss(memory(cues[1], side="b"), a)
        loss = error + owm * owm_penalty(memory)
        # A memory that gives every cue one answer aligns with ease, so the pairs are fitted first.
        if gpa and epoch >= EPOCHS // 2:
            loss = loss + gpa * gpa_penalty(error, cues)
        adam.zero_grad()
        loss.backward()
        adam.step()
    return memory


def undamaged(memory, a, b):
    return a


def noise(memory, a, b, sigma=2):
    return a + sigma * torch.randn(a.shape)


def margins(memory, cues, b):
    """Positive if every bit is right."""
    return (memory(cues) * b).amin(1)


def pgd(memory, a, b, eps=0.9, steps=20):
    """Each value moves by at most eps. It keeps the worst cue that it meets."""
    cues, worst = a + eps * (2 * torch.rand(a.shape) - 1), a
    for _ in range(steps):
        cues.requires_grad_()
        (slope,) = torch.autograd.grad(mse_loss(memory(cues), b), cues)
        cues = (cues.detach() + eps / 4 * slope.sign()).clamp(a - eps, a + eps)
        with torch.no_grad():
            worse = margins(memory, cues, b) < margins(memory, worst, b)
        worst = torch.where(worse[:, None], cues, worst)
    return worst


@torch.no_grad()
def rival_flips(memory, a, b, count=8):
    """Flips bits towards each other pattern and keeps the worst, so it needs no gradient."""
    worst = a
    for rival in a[:PAIRS]:
        differ = a != rival
        chosen = (differ + torch.rand(a.shape)).topk(count).indices
        cues = a.scatter(1, chosen, rival[chosen])
        worse = margins(memory, cues, b) < margins(memory, worst, b)
        worst = torch.where(worse[:, None], cues, worst)
    return worst


ATTACKS = {"undamaged": undamaged, "noise 2": noise, "PGD 0.9": pgd, "8 flips": rival_flips}


def percent_recalled(memory, a, b):
    a, b = a.repeat(TRIALS, 1), b.repeat(TRIALS, 1)
    return {
        name: 100 * (margins(memory, attack(memory, a, b), b) > 0).float().mean().item()
        for name, attack in ATTACKS.items()
    }


def run(seed):
    torch.manual_seed(seed)
    a, b = torch.randn(PAIRS, BITS_A).sign(), torch.randn(PAIRS, BITS_B).sign()
    results = {}
    for name, weights in (VARIANTS | {"lookup": None}).items():
        memory = train(a, b, *weights) if weights else Attention(a, b)
        torch.manual_seed(1000 + seed)  # The same damage for each.
        results[name] = percent_recalled(memory, a, b)
    return results


def verdict(gains):
    """A gain counts if it is over twice its standard error across the seeds."""
    mean, error = statistics.mean(gains), statistics.stdev(gains) / len(gains) ** 0.5
    word = (
        "makes no clear difference" if abs(mean) <= 2 * error else "helps" if mean > 0 else "hurts"
    )
    return f"{word} ({mean:+.1f} +- {error:.1f} points)"


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    if seeds < 2:
        sys.exit("a verdict needs at least 2 seeds")
    torch.set_num_threads(1)  # The matrices are too small to share out.
    runs = [run(seed) for seed in range(seeds)]
    print(f"Percent of cues recalled with no wrong bit, over {seeds} seeds")
    print(10 * " " + "".join(f"{attack:>11}" for attack in ATTACKS))
    for name in runs[0]:
        means = [statistics.mean(one[name][attack] for one in runs) for attack in ATTACKS]
        print(f"{name:10}" + "".join(f"{mean:11.1f}" for mean in means))
    for name in list(VARIANTS)[1:]:
        for attack in ATTACKS:
            gains = [one[name][attack] - one["plain"][attack] for one in runs]
            print(f"{name}, {attack}: {verdict(gains)}")
