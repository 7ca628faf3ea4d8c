"""The memory itself."""

import inspect
import json
import os
import warnings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robam import _core, _html
from robam._answering import OwnMemory
from robam._arrays import Path, Source
from robam._attacks import Attacks, OwnAttack, split_attacks
from robam._editing import Edit, FileVersion, locked_file, turn_to_change
from robam._estimator import Estimator, Rule, describe_methods, not_fitted_error
from robam._options import (
    EVALUATE_OPTIONS,
    METHOD_OPTION_TYPES,
    RECALL_OPTIONS,
    Progress,
    RandomState,
    has_weights,
    seed_of,
    settings_of,
    split_options,
    takes,
    whole_number,
)
from robam._pairs import Pairs, given_pairs
from robam._results import (
    Certificate,
    ChipWitness,
    Objective,
    Recall,
    Table,
    Witness,
    certificate_result,
    chip_witness_result,
    objective_result,
    recall_result,
)
from robam._targets import labels_of, predicted, truths_of, weighted_share, with_outliers
from robam._weights import apply_rule

if TYPE_CHECKING:
    from robam.torch import Memory

Side = Literal["a", "b"]


class NotStoredWarning(UserWarning):
    """A memory was made, but it does not store every pair."""


class BAM(Estimator):
    """A bidirectional associative memory, with scikit-learn's conventions.

    Parameters
    ----------
    method : str or callable, default "exponential"
        One of the methods below. Or a rule of your own: a function from A and B, as float64
        matrices of -1 and +1 with one pair a row, to weights whose rows are on the A side. If it
        has a parameter ``seed`` it is given one, and its other parameters are options. It may
        return a pair of the weights and a history, such as ``{"loss": [...]}``.
    random_state : int, RandomState, Generator or None, default 0
        The same seed gives the same model as the command's ``--seed``.
    coding : str or pair, optional
        The values that stand for -1 and +1, such as ``"0..16"``. By default they are worked out.
        ``"text"`` makes each string a pattern of characters, and ``"vector"`` keeps any values as
        they are. Under lookup that is the default for flat rows of real numbers.
    levels : int or pair, optional
        How many grey levels to keep, from 2 to 256. By default they are cut to two.
    threshold : float or pair, optional
        Where to cut grey levels, on the data's own scale. By default in the middle.
    distance : str or pair, optional
        How patterns are compared: ``"cosine"`` or ``"euclidean"`` for vectors. By default they are
        compared by cosine, in degrees, if all have unit length.
        Text and DNA take ``"edits"`` or ``"places"``.
    **options
        The method's own. None takes its default.

    Examples
    --------
    >>> bam = BAM("hebbian").fit([[1, 0, 1, 0, 1, 0], [1, 1, 1, 0, 0, 0]],
    ...                          [[1, 1, 0, 0], [1, 0, 1, 0]])
    >>> bam.predict([[1, 0, 1, 0, 1, None]])
    array([[1, 1, 0, 0]])

    Notes
    -----
    The methods, with their options and defaults::
    """

    # The file that the pairs came from, until `fit` replaces them.
    _read_from: FileVersion | None = None
    _model: _core.Model

    def fit(
        self,
        A: Source | Pairs,
        B: Source | None = None,
        *,
        labels: Iterable[object] | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Store the pairs. Each is certified when a result first needs that.

        A, B and `labels` are as for `read_pairs`, or A is its result. `progress` is called now
        and then with the stage, the steps done and the most steps there can be.

        Warns with `NotStoredWarning` if some pairs are not stored. If it raises, as it does on
        Ctrl-C, the BAM is as it was.
        """
        settings = {} if callable(self.method) else settings_of(self._method_options())
        seed = seed_of(self.random_state)
        reading, bits = self._reading_options(), has_weights(self.method)
        pairs = given_pairs(A, B, labels, reading, needs_bits=bits, progress=progress)
        if callable(self.method):
            model = apply_rule(self.method, pairs, seed, self._rule_options())
        else:
            model = _core.train(pairs._pairs, str(self.method), settings, seed, progress)
        with turn_to_change(self):
            self._hold(model)._read_from = None
        return self

    def add(
        self,
        A: Source | Pairs,
        B: Source | None = None,
        *,
        labels: Iterable[object] | None = None,
        method: str | Rule | None = None,
        random_state: RandomState = None,
        from_scratch: bool = False,
        progress: Progress | None = None,
        **options: Any,
    ) -> Self:
        """Store more pairs, which are read in the memory's own coding.

        A method that is a formula gives what `fit` would. One that searches starts from the
        present weights, and also from scratch if that is not enough. `method`, `random_state` and
        the method's `options` are by default those that the memory was trained with. Other
        `options` are for reading, as in `read_pairs`.
        """
        own = self._own_parameters(self.method if method is None else method)
        options, reading = split_options(options, {*METHOD_OPTION_TYPES, *own})
        with turn_to_change(self):
            more = given_pairs(A, B, labels, reading, joining=self.pairs_, progress=progress)._pairs
            edit, old = Edit(method, random_state, from_scratch, options), self._fitted
            new = edit.apply(self, old, lambda how: _core.add_pairs(old, more, how, progress))
            edit.record(self._hold(new), new)
        return self

    def remove(
        self,
        labels: Any = None,
        *,
        index: int | slice | ArrayLike | None = None,
        method: str | Rule | None = None,
        random_state: RandomState = None,
        from_scratch: bool = False,
        warm_start: bool = False,
        progress: Progress | None = None,
        **options: Any,
    ) -> Self:
        """Forget every pair that has one of `labels`, and those at `index`.

        The result is what `fit` gives for the other pairs. With `warm_start` a method that searches
        starts from the present weights, which then still tell what was removed. Otherwise as `add`.
        """
        with turn_to_change(self):
            pairs = self.pairs_
            try:
                indices = [] if index is None else pairs._indices(index)
            except IndexError as error:
                raise ValueError(f"index does not fit the {len(pairs)} pairs: {error}") from None
            if labels is not None:
                indices += pairs._called(labels)
            edit, old = Edit(method, random_state, from_scratch, options, warm_start), self._fitted
            new = edit.apply(self, old, lambda how: _core.remove_pairs(old, indices, how, progress))
            edit.record(self._hold(new), new)
        return self

    @takes(RECALL_OPTIONS)
    def recall(
        self,
        a: Source | None = None,
        b: Source | None = None,
        *,
        progress: Progress | None = None,
        **options: Any,
    ) -> Recall:
        """Recall pairs from cues for one side, or for both.

        Parameters
        ----------
        a, b : array-like, path or str
            One cue, or one a row, in the coding of the training data or as -1 and +1. They are
            not thresholded. NaN, None or a masked value is unknown, as is 0 among -1 and +1.
        **options
            Those below, and the command's for reading cues, such as ``coding="bipolar"``. Cues
            that can be read in two ways are refused without it.
        """
        options, reading = split_options(options, RECALL_OPTIONS)
        model = self._fitted  # Once, since another thread may edit the memory.
        cues, names = Pairs(model.pairs)._cue_sets(a, b, reading)
        return recall_result(model, cues, names, settings_of(options), progress)

    def predict(self, A: Source, *, outlier_label: Any = None, **options: Any) -> NDArray[Any]:
        """Side B for each cue, in the terms of the training data. `options` are those of `recall`.

        Every cue gets the memory's best answer, and `recall` says whether to believe it. On a side
        of labels or text that is always a stored one: the nearest to where recall ended, and in a
        tie that of the nearest pattern.

        Only with ``max_distance`` is a cue refused. It then gets unknown bits, or the text "?".
        Among labels it gets `outlier_label`, which by default is -1, or "?" if they are text.
        """
        model = self._fitted  # Once, since another thread may edit the memory.
        labels = labels_of(model)
        refuses = options.get("max_distance") is not None
        if outlier_label is not None and (labels is None or not refuses):
            raise ValueError("outlier_label needs a side of labels and max_distance. Leave it out")
        got = predicted(model, A, options)
        if labels is None:
            values = Pairs(model.pairs)._decoded("b", got.states())
            if refuses and model.pairs.cells("b")[0] == "character":
                values[got.pairs() < 0] = "?"
            return values
        answers = labels[pairs := got.pairs()]
        return with_outliers(answers, pairs < 0, outlier_label, labels) if refuses else answers

    def score(
        self,
        A: Source | Pairs,
        B: Source | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        **options: Any,
    ) -> float:
        """The fraction of the cues A for which `predict` gives every bit of B, or its label.

        B has an answer for each cue, in the same order and with nothing unknown. Without it, each
        cue should give itself. `options` are those of `recall`, and apply to the cues.
        """
        model, wanted = self._fitted, A if B is None else B
        if isinstance(A, Pairs):
            if B is not None:
                raise ValueError("A is pairs that have been read already, so leave out B")
            A, reading = A._as_cues("a")
            options |= reading
        right = predicted(model, A, options).right(truths_of(Pairs(model.pairs), wanted))
        return weighted_share(right.view(np.bool_), sample_weight)

    def calibrate(
        self,
        a: Source | None = None,
        b: Source | None = None,
        *,
        strangers: float | None = None,
        progress: Progress | None = None,
        **reading: Any,
    ) -> Self:
        """Set what `recall` refuses, from cues that it should refuse.

        Parameters
        ----------
        a, b : array-like, path or str, optional
            Strangers for that side: cues like those you expect, but never stored. They are read as
            by `recall`. The memory keeps them, and measures them again after an edit.
        strangers : float, optional
            The share of them that may be accepted; by default 0.02. Without `a` and `b` it is
            measured on the memory's own patterns.
        """
        with turn_to_change(self):
            model, pairs = self._fitted, self.pairs_
            # The two sides' strangers are no pairs, so each is read alone.
            on_a = None if a is None else pairs._cue_sets(a, None, reading)[0]["a"]
            on_b = None if b is None else pairs._cue_sets(None, b, reading)[0]["b"]
            settings = settings_of({"strangers": strangers})
            self._model = _core.calibrate(model, on_a, on_b, settings, progress)
        return self

    def field(
        self, a: Source | None = None, b: Source | None = None, **reading: Any
    ) -> NDArray[np.float64]:
        """One pass: the field on the far side, less any threshold, for cues as in `recall`."""
        cues = self.pairs_._cues(a, b, reading)
        if len(cues) > 1:
            raise ValueError("a field comes from one side. Give a or b, not both")
        side, values = cues.popitem()
        far_side = "b" if side == "a" else "a"
        fields = _core.field(self._fitted, side, self.pairs_._bits(side, values))
        return self.pairs_._shaped(far_side, fields)

    def energy(
        self, a: Source | None = None, b: Source | None = None, **reading: Any
    ) -> NDArray[np.float64]:
        """The energy of each state: a row of `a` with that of `b`, read as cues are in `recall`.

        For one matrix it is ``-a M b^T`` plus each side's product with its thresholds, on the scale
        of -1..+1. With `beta` each side that is given adds the modern Hopfield energy
        ``-log(mean(exp(-beta * |state - pattern|^2 / 2))) / beta``. Lookup, and a memory with
        biases or two sets of weights, has none.
        """
        model = self._fitted
        return _core.energies(model, Pairs(model.pairs)._cue_sets(a, b, reading)[0])

    def certify(
        self,
        *,
        attack: bool = False,
        tolerance: float | None = None,
        variation: float | None = None,
        chips: int | None = None,
        faults: ArrayLike | Path | None = None,
        random_state: RandomState = 0,
        progress: Progress | None = None,
    ) -> Certificate:
        """How many flipped bits are proved to be repaired, beside the most that any memory can.

        With `attack`, also search for the smallest damage that makes each pair fail, which is an
        upper bound to set beside a certificate that is not exact. Proofs that came from a file
        are made afresh.

        Parameters
        ----------
        tolerance : float, optional
            Hold for all weights that are each off by up to this share of their own size.
        variation : float, optional
            Also draw `chips` chips (by default 1000) whose cells have Gaussian errors of this
            share of full scale, and certify each: see ``chip_flips`` and ``yield_``.
        faults : array-like or path, optional
            A measured chip, the size of the weights: NaN for a healthy cell, and otherwise the
            stuck value, from -1 to 1 of full scale.
        """
        model = self._fitted
        options = {
            "weakest": len(model.pairs) if attack else 0,
            "attack": bool(attack),
            "tolerance": tolerance,
            "variation": variation,
            "chips": chips,
            "faults": faults,
            "seed": None if random_state == 0 else seed_of(random_state),
        }
        return certificate_result(_core.certify(model, settings_of(options), progress))

    @overload
    def witness(self, index: int, side: Side = "a") -> Witness | None: ...
    @overload
    def witness(
        self,
        index: int,
        side: Side = "a",
        *,
        tolerance: float | None = None,
        faults: ArrayLike | Path | None = None,
    ) -> Witness | ChipWitness | None: ...
    def witness(
        self,
        index: int,
        side: Side = "a",
        *,
        tolerance: float | None = None,
        faults: ArrayLike | Path | None = None,
    ) -> Witness | ChipWitness | None:
        """A cue that shows a pair's certificate cannot be raised, or None if none is found.

        `tolerance` and `faults` are as in `certify`. With a tolerance it is a `ChipWitness`.
        """
        index = whole_number(index, "index")
        if tolerance is not None or faults is not None:
            options = {"pair": f"#{index}", "from": side, "tolerance": tolerance, "faults": faults}
            record = _core.certify(self._fitted, settings_of(options | {"weakest": 0}), None)
            return chip_witness_result(record["witness"], self._fitted.pairs.shape(side))
        found = _core.witness(self._fitted, index, side)
        if found is None:
            return None
        pairs, cue = self.pairs_, found[0][np.newaxis]
        if pairs._has_cells(side) and not pairs._is_real(side):
            return Witness(pairs._decoded(side, cue.astype(np.int8))[0], *found[1:])
        return Witness(pairs._shaped(side, cue)[0], *found[1:])

    def objective(
        self, count_budget: float | None = None, *, progress: Progress | None = None
    ) -> Objective:
        """Count Shen and Cruz's f for one tied matrix, in at most `count_budget` steps."""
        return objective_result(*_core.objective(self._fitted, count_budget, progress))

    @takes(EVALUATE_OPTIONS)
    def evaluate(
        self,
        attacks: Attacks = None,
        *,
        a: Source | None = None,
        b: Source | None = None,
        side: Side = "a",
        method: Callable[..., Any] | None = None,
        random_state: RandomState = 0,
        progress: Progress | None = None,
        **options: Any,
    ) -> Table:
        """Measure recall of the memory's own pairs under damage and attack, or on a test set.

        Parameters
        ----------
        attacks : str, callable or list of them, optional
            Specs such as ``"pgd:eps=0.8"``; ``"noise:sigma=0.5,1,2"`` sweeps an option. See
            `robam.attacks`. By default a standard battery. A function gets one side's patterns as
            -1 and +1 and returns them damaged. It is also given ``rng``, ``bam`` and ``side`` if it
            has such parameters. Its rows follow those of the specs.
        a, b : array-like, path or str, optional
            A test set in place of attacks, read as by `recall`: cues on `side`, and the right
            answer to each on the other. An answer that is all unknown marks a cue never stored.
        method : callable, optional
            A memory of your own, to score in place of this one, at which attacks are still aimed.
            It gets flat cues on the scale of `pairs_`, and returns the far side likewise, or
            labels. If it has the parameters, it is also given the cues' ``side``, that side's
            patterns as ``keys``, and their partners as ``values``. With none of them it gets only
            cues for A. An answer is right if its signs are, or as a vector within its partner's
            radius.
        **options
            Those below; for a test set, also those for reading cues.

        Returns
        -------
        Table
            A row for each attack and side: ``recalled`` (the fraction with no wrong bit),
            ``accepted`` (right, and given as a stored pair), ``misled`` (wrong, yet given as one),
            ``input_mse`` and ``output_mse``, each with its ``_spread`` over the trials;
            ``lookup_recalled`` for plain nearest-neighbour lookup; and a count of each outcome.
            ``pairs`` is how many were attacked, and ``sampled`` whether they are a random sample,
            as for a slow attack on over 1000 pairs unless ``all_pairs=True``.
            They are the ``rows`` of ``robam evaluate --json``.
        """
        options, reading = split_options(options, EVALUATE_OPTIONS)
        model, (specs, own), settings = self._fitted, split_attacks(attacks), settings_of(options)
        memory = None if method is None else OwnMemory(method)
        if a is not None and b is not None:
            if random_state != 0:
                raise ValueError("random_state is for attacks, not for a test set. Leave it out")
            specs += [name for name, *_ in own]  # For the library to refuse.
            read, _ = self.pairs_._cue_sets(a, b, reading, answers="b" if side == "a" else "a")
            return Table(
                _core.evaluate_cues(
                    model, memory, specs, settings, side, read["a"], read["b"], progress
                )
            )
        if reading:
            raise TypeError(f"evaluate takes {next(iter(reading))} only with a test set, a and b")
        if a is not None or b is not None or side != "a":
            raise ValueError("a test set needs both sides. Give a and b")
        return Table(
            _core.evaluate(model, memory, specs, own, settings, seed_of(random_state), progress)
        )

    def attack(
        self,
        spec: str | Callable[..., Any],
        side: Side = "a",
        *,
        random_state: RandomState = 0,
        progress: Progress | None = None,
    ) -> Recall:
        """Damage every pattern of one side, as `evaluate`'s first trial does, and recall from it.

        The damaged cues are the result's ``cues_a`` or ``cues_b``, on the scale of -1..+1.
        """
        model = self._fitted  # Once, since another thread may edit the memory.
        seed = seed_of(random_state)
        if callable(spec):
            cues = OwnAttack(spec)(model, side, seed, 0)
        else:
            cues = _core.damaged_cues(model, spec, side, seed, progress)
        cue_set = Pairs(model.pairs)._cue_set(side, cues)
        return recall_result(model, {side: cue_set}, Pairs(model.pairs).labels, {}, progress)

    def save(self, path: Path) -> None:
        """Write one safetensors file, which `robam.load` and the command read.

        It replaces only a model or an empty file, and not a change that was made to the memory's
        own file since it was loaded: see `robam.edit`.
        """
        with locked_file(path), turn_to_change(self):
            read_from = self._read_from
            if read_from is not None:
                read_from.refuse_if_replaced(FileVersion.of(path))
            self._fitted.save(os.fspath(path))
            if read_from is not None and (saved := FileVersion.of(path)).path == read_from.path:
                self._read_from = saved

    def export(self, folder: Path, *, format: str | None = None, **options: Any) -> dict[str, Any]:
        """Write "arrays" (the default) or a "verilog" core for hardware. Returns the manifest.

        A core takes the options `lanes`, `name`, `stream_bits` and `core`, as in the command.
        """
        settings = settings_of({"format": format, **options})
        manifest: dict[str, Any] = json.loads(_core.export(self._fitted, folder, settings))
        return manifest

    def to_torch(self, *, beta: float | None = None, learn: bool = False) -> "Memory":
        """A copy of the memory as a PyTorch module: see `robam.torch`.

        It is in float32, unless a matrix memory's ties need float64. `beta` replaces that of an
        exponential memory, which is infinite for lookup. With `learn` that is a parameter too, and
        `robam.from_torch` takes back both it and the trained keys.
        """
        from robam.torch._convert import module_of

        return module_of(self._fitted, beta, learn)

    @property
    def pairs_(self) -> Pairs:
        """The pairs that the memory was given."""
        return Pairs(self._fitted.pairs)

    @property
    def stored_(self) -> NDArray[np.bool_]:
        """For each pair, whether one pass gives every bit's strict sign in both directions."""
        return self._fitted.stored().view(np.bool_)

    @property
    def strangers_accepted_(self) -> dict[str, float | None]:
        """For sides ``a`` and ``b``, the share of strangers that `recall` is measured to accept.

        None for labels, and where there is only one partner to tell a stranger from.
        """
        accepted: dict[str, float | None] = self.calibration_["strangers_accepted"]
        return accepted

    @property
    def calibration_(self) -> dict[str, Any]:
        """That, with ``strangers_tried`` and the ``lookalikes`` that would pass for each other."""
        return _core.strangers(self._fitted)

    @property
    def kind_(self) -> str:
        """matrix, deep or exponential."""
        return self._fitted.kind

    @property
    def weights_(self) -> list[NDArray[np.floating[Any]]]:
        """The read-only matrices from A to B, rows on the A side; none if exponential."""
        return self._fitted.weights("a")

    @property
    def backward_weights_(self) -> list[NDArray[np.floating[Any]]]:
        """The matrices that serve from B, laid out alike. In a tied memory they are `weights_`."""
        return self._fitted.weights("b")

    @property
    def thresholds_(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """What is subtracted from the field on A, and on B."""
        return self._fitted.thresholds("a"), self._fitted.thresholds("b")

    @property
    def tensors_(self) -> dict[str, NDArray[np.floating[Any]]]:
        """The read-only weights, biases and thresholds, under the model file's names."""
        return self._fitted.tensors()

    @property
    def activation_(self) -> str | None:
        """Of the hidden units; None unless the memory is deep."""
        return self._fitted.attributes.get("activation")

    @property
    def summary_(self) -> dict[str, Any]:
        """What training found out: the method's own facts, its ``notes`` and its ``history``."""
        summary = self._fitted.summary()
        summary["history"] = {name: np.array(curve) for name, curve in summary["history"].items()}
        if "pair_weights" in summary:
            summary["pair_weights"] = np.array(summary["pair_weights"], np.float64)
        return summary

    @property
    def seed_(self) -> int:
        """The seed that training used."""
        return self._fitted.seed

    @property
    def n_features_in_(self) -> int:
        """The bits, pixels or characters of side A."""
        return int(np.prod(self._fitted.pairs.shape("a")))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _repr_html_(self) -> str:
        if not self.__sklearn_is_fitted__():
            return _html.table([], 0, f"{self!r}, not fitted")
        stored = f"{self!r} stores {self.stored_.sum()} of {len(self.pairs_)} pairs."
        caption = " ".join([stored, *self.summary_["notes"]])
        return _html.table([], 0, caption) + self.pairs_._repr_html_()

    @property
    def _fitted(self) -> _core.Model:
        try:
            return self._model
        except AttributeError:
            raise not_fitted_error()("this BAM holds no pairs yet. Call fit first") from None

    def _hold(self, model: _core.Model) -> Self:
        if warning := model.storage_warning():
            message = " ".join([f"{warning}.", *model.summary()["notes"]])
            warnings.warn(message, NotStoredWarning, stacklevel=3)
        self._model = model  # Only now, since a warning may be an error.
        return self


BAM.__doc__ = "\n    ".join(
    [inspect.cleandoc(BAM.__doc__ or "") + "\n", *describe_methods().splitlines()]
)
