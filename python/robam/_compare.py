"""Comparisons of methods, with the runs spread by joblib."""

import os
import time
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from robam import _core, _html
from robam._answering import OwnMemory, answers_cues
from robam._arrays import Source
from robam._attacks import Attacks, split_attacks
from robam._bam import BAM
from robam._estimator import Rule
from robam._options import (
    COMPARE_OPTIONS,
    Progress,
    settings_of,
    split_options,
    takes,
    whole_number,
)
from robam._pairs import Pairs, given_pairs
from robam._results import Table
from robam._sweep import Sweep, function_name, value_text
from robam._weights import apply_rule, check_rule_options

Competitor: TypeAlias = str | BAM | Rule | Sweep
_Scoring: TypeAlias = tuple[list[str], list[Any], dict[str, Any]]  # Specs, functions and settings.
_Sampling: TypeAlias = tuple[str, bool]  # The name of the source, and whether to shuffle.
_AS_GIVEN: _Sampling = ("", False)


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

    _pairs: Pairs  # Those that the examples show.
    _sampling: _Sampling
    _call: str
    _runs: list[Any]  # These two are the library's, in a form that can be pickled.
    _examples: list[Any]

    def summary(self) -> Table:
        """The rows joined over seeds.

        A figure becomes its mean, with ``_spread`` (the standard deviation), ``_least`` and
        ``_most`` beside it. Quote ``flips_least``, since a seed that lost a pair counts -1.
        """
        return Table(map(_flat, _core.comparison_part(self._whole(), "summary")))

    def capacity(self) -> Table:
        """For each method and number of pairs: the ``load``, ``stored`` and ``all_stored``.

        The load is pairs for each bit of the narrower side, and ``all_stored`` the fraction of the
        seeds that store every pair.
        """
        return Table(map(_flat, _core.comparison_part(self._whole(), "capacity")))

    def runs(self) -> Table:
        """Each training's options, measures and notes."""
        return Table(_core.comparison_part(self._whole(), "runs"))

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """The page of HTML that ``robam compare --report`` writes. It is saved if given a path."""
        page = _core.report(self._whole(), self._call)[0]
        if path is not None:
            _core.write_file(path, page)
        return page

    def figures(self, folder: str | os.PathLike[str] | None = None) -> dict[str, str]:
        """The report's figures as SVG, by name. They are saved if given a folder."""
        figures = {name: svg for name, _, svg in _core.report(self._whole(), self._call)[2]}
        if folder is not None:
            Path(folder).mkdir(parents=True, exist_ok=True)
            for name, svg in figures.items():
                _core.write_file(Path(folder) / f"{name}.svg", svg)
        return figures

    def text(self) -> str:
        """The tables and findings that ``robam compare`` prints."""
        return _core.report(self._whole(), self._call)[1]

    def _whole(self) -> Any:
        # The rows may have been filtered, and the rest follows them.
        kept = {(row.get("name"), row.get("pairs")) for row in self}
        runs, examples = ([x for x in xs if x[:2] in kept] for xs in (self._runs, self._examples))
        return self._pairs._pairs, self._sampling, list(self), runs, examples

    def _repr_html_(self) -> str:
        shown = ("name", "pairs", "attack", "from", "recalled", "recalled_spread", "output_mse")
        shown_too = ("stored", "stored_spread", "flips_least", "exact", "ceiling", "seconds")
        summary = self.summary()
        rows = [{key: row[key] for key in shown + shown_too} for row in summary[: _html.MOST_ROWS]]
        figures = _core.report(self._whole(), self._call)[2]
        plots = "".join(_html.figure(caption, svg) for _, caption, svg in figures)
        return plots + _html.table(rows, len(summary), "Means over the seeds")


@dataclass(frozen=True)
class _Compared:
    name: str
    # The library plans a rule's runs as it would those of this method, which suits any pairs.
    method: str = "exponential"
    settings: dict[str, Any] = field(default_factory=dict)
    model: _core.Model | None = None
    family: str = ""
    setting: str = ""
    rule: Rule | None = None
    rule_options: dict[str, Any] = field(default_factory=dict)
    memory: OwnMemory | None = None

    def for_library(self) -> tuple[str, str, dict[str, Any], Any, str, str]:
        ready = self.memory or self.model
        return self.name, self.method, self.settings, ready, self.family, self.setting


def _spec(name: str, options: Mapping[str, Any]) -> str:
    return f"{name}:{','.join(f'{k}={value_text(v)}' for k, v in options.items())}".removesuffix(
        ":"
    )


def _listed_values(name: str, method: str, settings: dict[str, Any]) -> list[_Compared]:
    """One for each value of an option that lists several."""
    points = _core.sweep_method(_Compared(name, method, settings).for_library(), "", [])
    return [
        _Compared(called, method, settings | settings_of(texts), None, family, setting)
        for called, texts, family, setting in points
    ]


def _swept(sweep: Sweep, name: str | None) -> list[_Compared]:
    """The library's points, each with its value as the user gave it."""
    base = _compared(sweep.subject, name)[0]
    named = _core.sweep_method(base.for_library(), sweep.key, sweep.texts())
    points = []
    for value, (called, _, family, setting) in zip(sweep.values, named, strict=True):
        point = replace(base, name=called, family=family, setting=setting)
        chosen = {sweep.option: value}
        if base.memory is not None:
            points.append(replace(point, memory=replace(base.memory, options=chosen)))
        elif base.rule is None:
            points.append(replace(point, settings=base.settings | settings_of(chosen)))
        else:
            check_rule_options(base.rule, chosen)
            points.append(replace(point, rule_options=base.rule_options | chosen))
    return points


def _compared(given: Competitor, name: str | None) -> list[_Compared]:
    if isinstance(given, Sweep):
        return _swept(given, name)
    if isinstance(given, str):
        return _listed_values(name or given, *_core.parse_method(given))
    if isinstance(given, BAM):
        if given.__sklearn_is_fitted__():
            return [_Compared(name or f"{given._fitted.method} (fitted)", model=given._fitted)]
        for option in settings_of(given._reading_options()):
            raise ValueError(f"every method gets the same pairs, so give {option} to compare")
        if callable(given.method):
            options = given._rule_options()
            check_rule_options(given.method, options)
            name = name or _spec(function_name(given.method), options)
            return [_Compared(name, rule=given.method, rule_options=options)]
        settings = settings_of(given._method_options())
        return _listed_values(name or _spec(given.method, settings), given.method, settings)
    if callable(given) and answers_cues(given):
        return [_Compared(name or function_name(given), memory=OwnMemory(given))]
    if callable(given):
        return [_Compared(name or function_name(given), rule=given)]
    raise ValueError(f"{given!r} is not a method. Give a name, a BAM or a function")


def _all_compared(
    methods: Competitor | Iterable[Competitor] | Mapping[str, Competitor],
) -> list[_Compared]:
    if isinstance(methods, Mapping):
        return [one for name, given in methods.items() for one in _compared(given, str(name))]
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        return _compared(methods, None)
    return [one for given in methods for one in _compared(given, None)]


def _run(
    pairs: Pairs, compared: _Compared, seed: int, scoring: _Scoring, with_examples: bool
) -> tuple[list[dict[str, Any]], list[Any], list[Any]]:
    """The rows, record and examples of one run on all of `pairs`."""
    timed = {}
    if compared.rule is not None:
        start = time.perf_counter()
        model = apply_rule(compared.rule, pairs, seed, compared.rule_options)
        compared, timed = replace(compared, model=model), {"seconds": time.perf_counter() - start}
    plan = [compared.for_library()], [len(pairs)], [seed], scoring, _AS_GIVEN
    rows, runs, examples = _core.compare(pairs._pairs, plan, with_examples)
    return [row | timed for row in rows], runs, examples


@takes(COMPARE_OPTIONS)
def compare(
    A: Source | Pairs,
    B: Source | None = None,
    *,
    methods: Competitor | Iterable[Competitor] | Mapping[str, Competitor] | None = None,
    attacks: Attacks = None,
    pairs: int | Iterable[int] | None = None,
    seeds: int | Iterable[int] = 3,
    shuffle: bool = False,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Train several methods on the same pairs, and attack each in the same way.

    Parameters
    ----------
    A, B
        The pairs, as for `read_pairs`. Each seed draws ``"random:pairs=20,bits=64x48"`` anew.
    methods : list or mapping, optional
        Each is a spec such as ``"sra:hidden=256"``; a `BAM`, which is trained with each seed, or
        used as it is if it is fitted; a rule of your own, as `BAM` describes; or a function from
        cues to answers, as `BAM.evaluate` describes, which has one parameter or calls its first
        ``cues``. A mapping names them.
        Several values of an option, as in ``"max-margin:weight-bits=2,3,4"`` or a `sweep`,
        give curves. By default, the methods that suit the pairs.
    attacks : str, callable or list of them, optional
        As for `BAM.evaluate`.
    pairs : int or list of int, optional
        Train on the first so many pairs, for each number given. By default on all.
    seeds : int or list of int, default 3
        How many, counting from 0, or which. A seed fixes the pairs, training and damage.
    shuffle : bool, default False
        Give each seed its own order of the pairs, and so its own first so many.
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
    sampling = A if isinstance(A, str) and A.startswith("random:") else "", bool(shuffle)
    if sampling[0] and counts and "pairs=" not in sampling[0]:
        reading["pairs"] = max(counts)
    listed = [] if methods is None else _all_compared(methods)
    bits = any(one.rule is not None or _core.needs_bits(one.for_library()) for one in listed)
    given = given_pairs(A, B, None, reading, needs_bits=bits)
    most = max(counts, default=len(given))
    if methods is None:
        standard, warning = _core.standard_methods(
            (given if shuffle else given[:most])._pairs, most
        )
        if warning:
            warnings.warn(warning, stacklevel=2)
        listed = _all_compared(standard)
    if not listed:
        raise ValueError("methods is empty. Give at least one, or None for the standard ones")
    scoring = *split_attacks(attacks), settings_of(options)
    seeds = [whole_number(seed, "a seed", bits=64) for seed in seeds]
    planned = [compared.for_library() for compared in listed]
    runs = _core.plan(given._pairs, (planned, counts, seeds, scoring, sampling))

    def sample(count: int, seed: int) -> Pairs:
        return Pairs(_core.sample_pairs(given._pairs, sampling, count, seed))

    def job(compared: _Compared, count: int, seed: int) -> Any:
        pictured = seed == seeds[0] and (count == most or compared.model is not None)
        return joblib.delayed(_run)(sample(count, seed), compared, seed, scoring, pictured)

    by_name = {compared.name: compared for compared in listed}
    parallel = joblib.Parallel(n_jobs, return_as="list" if progress is None else "generator")
    results = parallel(job(by_name[name], count, seed) for name, count, seed in runs)
    comparison = Comparison()
    comparison._pairs = sample(max(count for _, count, _ in runs), seeds[0])
    comparison._sampling, comparison._runs, comparison._examples = sampling, [], []
    arguments = {
        "methods": list(by_name),
        "attacks": scoring[0] + [own[0] for own in scoring[1]] or None,
        "pairs": counts or None,
        "seeds": seeds,
        "shuffle": bool(shuffle) or None,
    }
    texts = [
        repr(x) if isinstance(x, str | os.PathLike) else "..." for x in (A, B) if x is not None
    ]
    texts += [f"{k}={v!r}" for k, v in (reading | arguments | options).items() if v is not None]
    comparison._call = f"robam.compare({', '.join(texts)})"
    for done, (rows, records, examples) in enumerate(results, 1):
        comparison += rows
        comparison._runs += records
        comparison._examples += examples
        if progress is not None:
            progress("comparing", done, len(runs))
    return comparison
