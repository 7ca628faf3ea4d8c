"""Plots recall against noise for two built-in methods and a rule of our own.

Usage: python plot_noise.py [PICTURE]    (needs pandas and matplotlib)
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import robam


def ridge(a, b):
    """A least-squares matrix for each direction, with rows on the A side."""
    shrinkage = 10 * np.eye(len(a))
    return {
        "forward": a.T @ np.linalg.solve(a @ a.T + shrinkage, b),
        "backward": (b.T @ np.linalg.solve(b @ b.T + shrinkage, a)).T,
    }


rows = robam.compare(
    "letters",
    pairs=12,
    methods=["lookup", "sra", ridge],
    attacks="noise:sigma=0,0.5,1,1.5,2,3",
)
table = pd.DataFrame(rows.summary())
curves = table[table["from"] == "a"].pivot(index="strength", columns="name", values="recalled")
print(curves.round(2))

curves.plot(marker="o", xlabel="sigma of the noise on A", ylabel="recalled with no wrong bit")
if len(sys.argv) > 1:
    plt.savefig(sys.argv[1])
else:
    plt.show()
