"""Comparisons of methods, with the runs spread by joblib."""

import time
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from robam import _core, _html
from robam._arrays import Source
from robam._bam import BAM
from robam._estimator import Rule
from robam._options import (
    COMPARE_OPTIONS,
    Progress,
    settings_of,
    specs_of,
    split_options,
    takes,
    whole_number,
)
from robam._pairs import Pairs, given_pairs
from robam._results import Table
from robam._weights import apply_rule, refuse_options, rule_name

Competitor: TypeAlias = str | BAM | Rule
_Scoring: TypeAlias = tuple[list[str], dict[str, Any]]  # The attacks, and the settings.


def _flat(summary: dict[str, Any]) -> dict[str, Any]:
    """A column for each part of each figure."""
    row = dict(summary)
    for key, figure in summary.items():
        if isinstance(figure, dict) or key == "seconds":  # A ready model has none.
            for part in ("mean", "spread", "least", "most"):
                row[f"{key}_{part}".removesuffix("_mean")] = figure and figure[part]
    return row


class Comparison(Table):
    """One row for each method, number of pairs, seed, attack and side."""

    _pairs: Pairs

    def summary(self) -> Table:
        """The rows joined over seeds.

        A figure becomes its mean, with ``_spread`` (the standard deviation), ``_least`` and
        ``_most`` beside it. Quote ``flips_least``, since a seed that lost a pair counts -1.
        """
        return Table(map(_flat, _core.summarise(self._pairs._pairs, list(self))))

    def report(self) -> str:
        """A page of HTML with the tables and plots of ``robam compare --report``."""
        return _core.report(self._pairs._pairs, list(self))[0]

    def _repr_html_(self) -> str:
        shown = ("name", "pairs", "attack", "from", "recalled", "recalled_spread", "output_mse")
        shown_too = ("stored", "flips_least", "exact", "ceiling", "seconds")
        summary = self.summary()
        rows = [{key: row[key] for key in shown + shown_too} for row in summary[: _html.MOST_ROWS]]
        figures = _core.report(self._pairs._pairs, list(self))[1]
        plots = "".join(_html.figure(*figure) for figure in figures)
        return plots + _html.table(rows, len(summary), "Means over the seeds")


@dataclass(frozen=True)
class _Compared:
    name: str
    # The library plans a rule's runs as it would those of this method, which suits any pairs.
    method: str = "exponential"
    settings: dict[str, Any] = field(default_factory=dict)
    model: _core.Model | None = None
    rule: Rule | None = None

    def for_library(self) -> tuple[str, str, dict[str, Any], _core.Model | None]:
        return self.name, self.method, self.settings, self.model


def _compared(given: Competitor, name: str | None) -> _Compared:
    if isinstance(given, str):
        method, options = _core.parse_method(given)
        return _Compared(name or given, method, settings_of(options))
    if isinstance(given, BAM):
        if given.__sklearn_is_fitted__():
            return _Compared(name or f"{given._fitted.method} (fitted)", model=given._fitted)
        for option in settings_of(given._reading_options()):
            raise ValueError(f"every method gets the same pairs, so give {option} to compare")
        settings = settings_of(given._method_options())
        if callable(given.method):
            refuse_options(settings)
            return _compared(given.method, name)
        texts = (f"{k}={v if isinstance(v, str) else 'given'}" for k, v in settings.items())
        spec = f"{given.method}:{','.join(texts)}".removesuffix(":")
        return _Compared(name or spec, given.method, settings)
    if callable(given):
        return _Compared(name or rule_name(given), rule=given)
    raise ValueError(f"{given!r} is not a method. Give a name, a BAM or a function")


def _all_compared(
    methods: Competitor | Iterable[Competitor] | Mapping[str, Competitor] | None,
    pairs: Pairs,
    counts: list[int],
) -> list[_Compared]:
    if methods is None:
        used = pairs[: max(counts)] if counts else pairs
        methods, warning = _core.standard_methods(used._pairs)
        if warning:
            warnings.warn(warning, stacklevel=3)
    if isinstance(methods, Mapping):
        return [_compared(given, str(name)) for name, given in methods.items()]
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        return [_compared(methods, None)]
    return [_compared(given, None) for given in methods]


def _run(
    pairs: Pairs, compared: _Compared, count: int, seed: int, scoring: _Scoring
) -> list[dict[str, Any]]:
    if compared.rule is None:
        return _core.compare(pairs._pairs, ([compared.for_library()], [count], [seed], *scoring))
    first = pairs[:count]
    start = time.perf_counter()
    trained = _Compared(compared.name, model=apply_rule(compared.rule, first, seed))
    seconds = time.perf_counter() - start
    return [row | {"seconds": seconds} for row in _run(first, trained, count, seed, scoring)]


@takes(COMPARE_OPTIONS)
def compare(
    A: Source | Pairs,
    B: Source | None = None,
    *,
    methods: Competitor | Iterable[Competitor] | Mapping[str, Competitor] | None = None,
    attacks: str | Iterable[str] | None = None,
    pairs: int | Iterable[int] | None = None,
    seeds: int | Iterable[int] = 3,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Train several methods on the same pairs, and attack each in the same way.

    Parameters
    ----------
    A, B
        The pairs, as for `read_pairs`.
    methods : list or mapping, optional
        Each is a spec such as ``"sra:hidden=256"``; a `BAM`, which is trained with each seed, or
        used as it is if it is fitted; or a rule of your own, as `BAM` describes. A mapping names
        them. By default, the methods that suit the pairs.
    attacks : str or list of str, optional
        As for `BAM.evaluate`.
    pairs : int or list of int, optional
        Train on the first so many pairs, for each number given. By default on all.
    seeds : int or list of int, default 3
        How many, counting from 0, or which. A seed fixes both the training and the damage.
    n_jobs : int, optional
        As in joblib, so ``joblib.parallel_config(backend="dask")`` sends the runs to a cluster.
        Only the column ``seconds`` depends on where they run.
    progress : callable, optional
        Called after each run with ``"comparing"``, the runs done and their number.
    **options
        Those below, and those of `read_pairs`.

    Examples
    --------
    >>> def correlation(a, b):
    ...     return a.T @ b
    >>> rows = compare("letters", methods=["exponential", correlation], attacks="flip:count=3")
    >>> {row["name"]: row["stored"] for row in rows}
    {'exponential': 26, 'correlation': 0}
    """
    import joblib  # Slow to import, and the command does not need it.

    counts = [] if pairs is None else list(pairs) if isinstance(pairs, Iterable) else [pairs]
    counts = [whole_number(count, "pairs", least=1) for count in counts]
    if not isinstance(seeds, Iterable):
        seeds = range(whole_number(seeds, "seeds", least=1, bits=20))
    options, reading = split_options(options, COMPARE_OPTIONS)
    given = given_pairs(A, B, None, reading)
    listed = _all_compared(methods, given, counts)
    if not listed:
        raise ValueError("methods is empty. Give at least one, or None for the standard ones")
    scoring = specs_of(attacks), settings_of(options)
    seeds = [whole_number(seed, "a seed", bits=64) for seed in seeds]
    planned = [compared.for_library() for compared in listed]
    runs = _core.plan(given._pairs, (planned, counts, seeds, *scoring))

    by_name = {compared.name: compared for compared in listed}
    parallel = joblib.Parallel(n_jobs, return_as="list" if progress is None else "generator")
    results = parallel(
        joblib.delayed(_run)(given, by_name[name], count, seed, scoring)
        for name, count, seed in runs
    )
    comparison = Comparison()
    comparison._pairs = given
    for done, rows in enumerate(results, 1):
        comparison += rows
        if progress is not None:
            progress("comparing", done, len(runs))
    return comparison
