"""robam.torch, with the library as the oracle."""

import copy
import math
import pickle
import re

import numpy as np
import pytest
import safetensors.torch
import torch
from torch import nn
from torch.nn.functional import mse_loss
from torch.nn.utils import parametrizations, parametrize, prune

import robam
from robam.torch import Attention, Network, Sign, Step, gpa_penalty, owm_penalty

pytestmark = pytest.mark.filterwarnings("ignore::robam.NotStoredWarning")

# Few bits, so that fields tie; and unequal widths, so that a transposed matrix cannot pass.
RANDOM = np.random.default_rng(4)
A, B = RANDOM.choice([-1, 1], (6, 20)), RANDOM.choice([-1, 1], (6, 14))
UNITS = {"tanh": nn.Tanh, "relu": nn.ReLU, "sign": Sign, "step": Step}


def imported(shapes, activation=None, whole=False):
    random = np.random.default_rng(0)
    tensors = {name: random.normal(size=shape) for name, shape in shapes.items()}
    if whole:
        tensors = {name: np.rint(2 * values) for name, values in tensors.items()}
    return robam.from_weights(tensors, A, B, activation=activation, layout="a-rows")


MATRIX = {"weights.0": (20, 14), "threshold_a": 20, "threshold_b": 14}
TIED = {"weights.0": (20, 9), "weights.1": (9, 7), "weights.2": (7, 14)}
TIED |= {"bias.0": 9, "bias.2": 14, "backward_bias.0": 20, "backward_bias.1": 9}
UNTIED = TIED | {"backward.0": (20, 9), "backward.1": (9, 7), "backward.2": (7, 14)}
MEMORIES = {
    "hebbian": lambda: robam.BAM("hebbian").fit(A, B),
    "tenths": lambda: robam.from_weights(A.T @ B / 10, A, B),
    "large": lambda: robam.from_weights(A.T @ B * (2**24 + 1), A, B),
    "pseudo-inverse": lambda: robam.BAM("pseudo-inverse").fit(A, B),
    "max-margin": lambda: robam.BAM("max-margin").fit(A, B),
    "thresholds": lambda: imported(MATRIX, whole=True),
    "untied matrix": lambda: imported(MATRIX | {"backward.0": (20, 14)}, whole=True),
    "same": lambda: robam.BAM("same").fit(A, B),
    "guard": lambda: robam.BAM("bp", guard=True).fit(A, B),
    "detector": lambda: robam.BAM("detector").fit(A, B),
    **{f"tied {unit}": lambda unit=unit: imported(TIED, unit) for unit in UNITS},
    **{f"untied {unit}": lambda unit=unit: imported(UNTIED, unit) for unit in UNITS},
    "lookup": lambda: robam.BAM().fit(A, B),
    "softmax": lambda: robam.BAM(beta=0.3).fit(A, B),
    "shared labels": lambda: robam.BAM().fit(A, list("xyxzyx")),
    "softmax of labels": lambda: robam.BAM(beta=0.3).fit(A, list("xyxzyx")),
}


@pytest.fixture(scope="module", params=MEMORIES)
def bam(request):
    return MEMORIES[request.param]()


def cues_for(bam, side, count=60):
    """Half of them are -1, 0 and +1, and half are real."""
    random = np.random.default_rng(1)
    shape = (count // 2, getattr(bam.pairs_, side).shape[1])
    cues = [random.choice([-1, 0, 1], shape, p=[0.45, 0.1, 0.45]), random.normal(size=shape)]
    return np.concatenate(cues).astype(np.float32)


def assert_close(tensor, array):
    """Within the rounding of single precision, which follows the largest value."""
    assert tensor.shape == array.shape
    assert np.allclose(tensor.detach(), array, rtol=0, atol=1e-4 * max(1, np.abs(array).max()))


@pytest.mark.parametrize("side", "ab")
def test_a_pass_is_the_librarys_field(bam, side):
    cues = cues_for(bam, side)
    cues[0, :3] = np.nan
    module, wanted = bam.to_torch(), bam.field(**{side: cues}, coding="bipolar")
    assert_close(module(torch.tensor(cues), side=side), wanted)
    with torch.no_grad():
        assert_close(module(torch.tensor(cues), side=side), wanted)


def ends_of_traces(recalled, start):
    """The library's last states, before it refuses any."""
    ends = {side: np.array(start[side]) for side in "ab"}
    for cue, steps in enumerate(recalled.trace):
        for step in steps:
            ends[step.updated][cue] = step.state
    return np.sign(ends["a"]), np.sign(ends["b"])


@pytest.mark.parametrize("options", [{}, {"tie": "plus"}, {"tie": "minus", "rounds": 1}])
@pytest.mark.parametrize("sides", ["a", "b", "ab"])
def test_recall_ends_where_the_librarys_does(bam, sides, options):
    given = {side: cues_for(bam, side) for side in sides}
    recalled = bam.recall(**given, coding="bipolar", trace=True, plain=True, **options)
    wanted = ends_of_traces(recalled, {s: given.get(s, 0 * cues_for(bam, s)) for s in "ab"})
    got = bam.to_torch().recall(**{s: torch.tensor(cues) for s, cues in given.items()}, **options)
    # Where both orders of updating end equally near the cues, the library asks its pairs.
    rows = np.arange(60) >= (30 if sides == "ab" else 0)
    if bam.beta:  # Rounding decides the sign of a softmax's field where its terms cancel.
        rows &= [all(abs(step.field).min() > 1e-6 for step in steps) for steps in recalled.trace]
    assert rows.sum() >= 20
    for state, end in zip(got, wanted, strict=True):
        assert np.array_equal(state.detach()[rows], end[rows])


def test_those_cues_meet_cycles_and_ties():
    untied, hebbian = MEMORIES["untied matrix"](), MEMORIES["hebbian"]()
    assert "cycle" in untied.recall(a=cues_for(untied, "a"), coding="bipolar").outcome
    assert (hebbian.field(a=cues_for(hebbian, "a"), coding="bipolar") == 0).any()


def test_a_module_comes_back_as_the_same_memory(bam):
    back = robam.from_torch(bam.to_torch(), bam.pairs_)
    assert (back.kind_, back.activation_) == (bam.kind_, bam.activation_)
    for side in "ab":
        cues = {side: cues_for(bam, side), "coding": "bipolar"}
        assert np.array_equal(back.field(**cues), bam.field(**cues))
    assert np.array_equal(back.certify().from_a.flips, bam.certify().from_a.flips)
    assert back.evaluate("pgd:eps=0.5") == bam.evaluate("pgd:eps=0.5")


def test_gradients_reach_the_cues_and_every_parameter(bam):
    module = bam.to_torch()
    cues = [torch.tensor(cues_for(bam, side), requires_grad=True) for side in "ab"]
    passes = module(cues[0]), module(cues[1], "b")
    for outputs in passes, (module.recall(a=cues[0]).b, module.recall(b=cues[1]).a):
        loss = sum((output - 0.5).square().sum() for output in outputs)
        for gradient in torch.autograd.grad(loss, [*cues, *module.parameters()]):
            assert gradient.isfinite().all() and gradient.any()


@pytest.mark.parametrize("name", [f"untied {unit}" for unit in UNITS])
def test_a_gradient_attack_is_the_librarys(name):
    """Also through sign and step, where both follow a smooth stand-in."""
    bam = MEMORIES[name]()
    a = torch.tensor(bam.pairs_.a, dtype=torch.float32, requires_grad=True)
    fields = bam.to_torch()(a)
    pull = torch.tensor(bam.pairs_.b, dtype=fields.dtype)
    mse_loss(fields, pull).backward()
    clear = a.grad.abs() > 1e-3 * a.grad.abs().max()
    steps = torch.tensor(bam.attack("fgsm:eps=0.5").cues_a) - a.detach()
    assert clear.any() and torch.equal(steps[clear].sign(), a.grad[clear].sign())


def test_a_gradient_attack_on_lookup_is_the_librarys():
    bam = MEMORIES["shared labels"]()
    a, b = torch.tensor(A).double().requires_grad_(), torch.tensor(bam.pairs_.b).double()
    overlaps = a @ a.detach().T
    rivals = overlaps.detach().masked_fill(b @ b.T == 64, -math.inf)
    smooth = torch.softmax(overlaps / (20 - rivals.amax(1, keepdim=True)), 1) @ b
    (gradient,) = torch.autograd.grad(bam.to_torch().double()(a), a, smooth.detach() - b)
    clear = gradient.abs() > 1e-4
    steps = torch.tensor(bam.attack("fgsm:eps=0.5").cues_a) - a.detach()
    assert clear.any() and torch.equal(steps[clear].sign(), gradient[clear].sign())


def test_state_dict_restores_a_module(bam):
    module, cues = bam.to_torch(), torch.tensor(cues_for(bam, "a"))
    safetensors.torch.save_file(module.state_dict(), "module.safetensors")
    other = pickle.loads(pickle.dumps(module))
    for parameter in other.parameters():
        nn.init.normal_(parameter)
    if isinstance(other, Attention):
        other.beta = 5.0
    assert not torch.equal(other(cues), module(cues))
    other.load_state_dict(safetensors.torch.load_file("module.safetensors"))
    assert torch.equal(other(cues), module(cues))
    if bam.kind_ != "exponential":
        assert module.state_dict().keys() == bam.tensors_.keys()


def test_types_and_devices(bam):
    cues = torch.tensor(bam.pairs_.a)
    for dtype in torch.float64, torch.bfloat16:
        module = bam.to_torch().to(dtype)
        assert module(cues).dtype == module.recall(cues).b.dtype == dtype
    assert_close(bam.to_torch().double()(cues), bam.field(a=cues))
    # Any tensor that a pass made on the CPU would be an error beside these.
    module, cues = bam.to_torch().to("meta"), cues.to("meta", torch.float32).requires_grad_()
    fields = module(cues)
    results = [fields, module.recall(cues).b, module.recall(b=fields).b]
    assert all(result.is_meta and result.shape == bam.pairs_.b.shape for result in results)
    assert (owm_penalty(module) + gpa_penalty(fields.square().sum(), cues)).is_meta


@pytest.mark.parametrize("name", ["thresholds", "untied step", "lookup", "softmax"])
def test_a_pass_compiles_as_one_graph(name):
    torch.compiler.reset()
    bam = MEMORIES[name]()
    compiled = torch.compile(bam.to_torch(), backend="aot_eager", fullgraph=True)
    for side in "ab":
        cues = cues_for(bam, side)
        assert_close(
            compiled(torch.tensor(cues), side), bam.field(**{side: cues}, coding="bipolar")
        )
    assert robam.from_torch(compiled, A, B).kind_ == bam.kind_


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize("name", ["thresholds", "tied tanh", "untied step", "lookup"])
def test_an_exported_pass_keeps_every_term(name, strict):
    bam = MEMORIES[name]()
    for side in "ab":
        cues = cues_for(bam, side)
        exported = torch.export.export(bam.to_torch(), (torch.tensor(cues), side), strict=strict)
        wanted = bam.field(**{side: cues}, coding="bipolar")
        assert_close(exported.module()(torch.tensor(cues), side), wanted)


def test_the_default_compiler():
    torch.compiler.reset()
    bam = MEMORIES["hebbian"]()
    with torch.no_grad():
        assert_close(torch.compile(bam.to_torch())(torch.tensor(A)), bam.field(a=A))


def near_patterns():
    """They differ in 2 bits of 1600, and half precision has no such step between overlaps."""
    a = np.tile(np.random.default_rng(2).choice([-1, 1], 1600), (8, 1))
    a[range(8), range(8)] *= -1
    return a, np.random.default_rng(3).choice([-1, 1], (8, 14))


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("method", ["exponential", "hebbian", "pseudo-inverse", "detector"])
def test_autocast_changes_nothing(method, half):
    bam = robam.BAM(method).fit(*near_patterns())
    module, a = bam.to_torch().float(), torch.tensor(bam.pairs_.a).float().requires_grad_()

    def results():
        fields = module(a)
        alignment = gpa_penalty((fields - 0.5).square().sum(), a)
        return fields, *module.recall(a), owm_penalty(module), alignment

    wanted = results()
    with torch.autocast("cpu", half):
        assert all(map(torch.equal, results(), wanted))
        if method == "exponential":
            assert np.array_equal(module.recall(a).b.detach(), bam.pairs_.b)
            assert robam.from_torch(module, bam.pairs_).stored_.all()


@pytest.mark.parametrize("labels", [None, list("xyxyxyxy")])
def test_lookup_in_half_precision_tells_near_patterns_apart(labels):
    a, b = near_patterns()
    bam = robam.BAM().fit(a, labels or b)
    states = bam.to_torch().bfloat16().recall(torch.tensor(a))
    assert np.array_equal(states.a.detach().float(), a)
    assert np.array_equal(states.b.detach().float(), bam.pairs_.b)


def test_one_parameter_serves_both_directions():
    bam = MEMORIES["hebbian"]()
    module = bam.to_torch()
    (weights,) = module.parameters()
    assert weights.dtype == torch.float32
    with torch.no_grad():
        weights *= 2
    assert_close(module(torch.tensor(B), side="b"), 2 * B @ B.T @ A)
    assert np.array_equal(bam.weights_[0], A.T @ B)


def test_lookup_is_attention():
    cues, a, b = (torch.tensor(x).double() for x in (RANDOM.normal(size=(9, 20)), A, B))
    module = robam.BAM().fit(A, B).to_torch(beta=0.2).double()
    wanted = nn.functional.scaled_dot_product_attention(cues, a, b, scale=0.2)
    assert torch.allclose(module(cues), wanted)
    assert torch.autograd.gradcheck(module, cues.requires_grad_())
    assert robam.from_torch(module, A, B).beta == 0.2
    assert robam.BAM().fit(A, B).to_torch().beta == math.inf


def test_batches_and_pictures():
    pairs = robam.read_pairs(A.reshape(6, 4, 5), B.reshape(6, 2, 7))
    module = robam.BAM().fit(pairs).to_torch()
    a, b = torch.tensor(pairs.a), torch.tensor(pairs.b).float()
    for form in (
        lambda x: x,
        lambda x: x[0],
        lambda x: x[:0],
        lambda x: x.flatten(1),
        lambda x: x.unflatten(0, (2, 3)),
    ):
        assert torch.equal(module(form(a)), form(b))
        assert torch.equal(module.recall(form(a)).b, form(b))


@pytest.mark.parametrize("method", ["exponential", "hebbian"])
@pytest.mark.parametrize(
    ("patterns", "cues", "reading"),
    [
        (RANDOM.integers(0, 5, (6, 3, 4)), RANDOM.integers(0, 5, (9, 3, 4)), {"levels": (5, None)}),
        (
            "cat cart dog dot cot art".split(),
            "cat dart cog tot".split(),
            {"coding": ("text", None), "distance": "places"},
        ),
    ],
)
def test_grey_levels_and_text_run_as_their_bits(method, patterns, cues, reading):
    bam = robam.BAM(method, **{"coding": ("0..4", None)} | reading).fit(patterns, B)
    bits = copy.deepcopy(bam).add(cues[1:], RANDOM.choice([-1, 1], (len(cues) - 1, 14))).pairs_.a
    assert_close(bam.to_torch()(torch.tensor(bits)), bam.field(a=[*patterns, *cues[1:]]))
    back = robam.from_torch(bam.to_torch(), bam.pairs_)
    assert np.array_equal(back.field(a=cues), bam.field(a=cues))


def test_a_module_cannot_count_edits():
    with pytest.raises(ValueError, match='distance="places"'):
        robam.BAM(coding="text").fit(["cat", "horse"]).to_torch()


def chain(*widths, unit=nn.Tanh):
    torch.manual_seed(sum(widths) + widths[0])
    layers = [
        x for sizes in zip(widths, widths[1:], strict=False) for x in (nn.Linear(*sizes), unit())
    ]
    return nn.Sequential(*layers[:-1])


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("widths", [(20, 14), (20, 9, 14), (20, 9, 7, 14), (20, 20), (20, 20, 20)])
def test_a_sequential_comes_back_as_it_runs(unit, widths):
    b = B if widths[-1] == 14 else A[::-1].copy()
    from_a, from_b = chain(*widths, unit=UNITS[unit]), chain(*widths[::-1], unit=UNITS[unit])
    nn.init.normal_(from_b[0].weight)
    both, one = robam.from_torch(from_a, A, b, backward=from_b), robam.from_torch(from_a, A, b)
    assert_close(from_a(torch.tensor(A).float()), both.field(a=A))
    assert_close(from_b(torch.tensor(b).float()), both.field(b=b))
    assert np.array_equal(one.field(a=A), both.field(a=A))
    assert all(map(np.array_equal, one.weights_, one.backward_weights_))


def test_layers_that_change_no_sign_are_passed_over():
    inner = chain(20, 9, 14)
    parametrizations.orthogonal(inner[0])
    network = nn.Sequential(nn.Flatten(), nn.Dropout(), inner, nn.Tanh())
    assert_close(inner(torch.tensor(A).float()), robam.from_torch(network, A, B).field(a=A))


@pytest.mark.parametrize("unit", ["tanh", "relu"])
def test_a_trained_network_is_certified_from_its_file_and_from_python(command, unit):
    a, b = torch.tensor(A).float(), torch.tensor(B).float()
    ways = {
        "a_to_b": chain(20, 12, 14, unit=UNITS[unit]),
        "b_to_a": chain(14, 12, 20, unit=UNITS[unit]),
    }
    net = nn.ModuleDict(ways)
    adam = torch.optim.Adam(net.parameters(), lr=0.02)
    for _ in range(150):
        adam.zero_grad()
        (mse_loss(net.a_to_b(a), b) + mse_loss(net.b_to_a(b), a)).backward()
        adam.step()
    np.save("a.npy", A)
    np.save("b.npy", B)
    safetensors.torch.save_file(net.state_dict(), "net.safetensors")
    command("import", "a.npy", "b.npy", "net.safetensors", "--activation", unit, "-o", "m")
    for bam in (
        robam.load("m"),
        robam.from_weights(net.state_dict(), A, B, activation=unit),
        robam.from_torch(net.a_to_b, A, B, backward=net.b_to_a),
    ):
        assert bam.stored_.all()
        assert_close(net.a_to_b(a), bam.field(a=A))
        assert_close(net.b_to_a(b), bam.field(b=B))
        eps = torch.tensor(bam.certify().from_a.eps).float()[:, None]
        corners = a + 0.999 * eps * torch.randn(500, *a.shape).sign()
        assert (eps > 0).all() and (net.a_to_b(corners) * b > 0).all()


class Halved(nn.Module):
    """A parametrization with a matrix of its own, which is no weight."""

    def __init__(self):
        super().__init__()
        self.factor = nn.Parameter(torch.full((1, 1), 0.5))

    def forward(self, x):
        return self.factor[0, 0] * x


# Each gives a function that makes its change permanent, in plain parameters.
def pruned(part, name):
    prune.l1_unstructured(part, name, 0.6)
    return lambda: prune.remove(part, name)


def parametrized(part, name):
    parametrize.register_parametrization(part, name, Halved())
    return lambda: parametrize.remove_parametrizations(part, name)


def weight_normed(part, name):
    nn.utils.weight_norm(part, name, dim=None)
    return lambda: nn.utils.remove_weight_norm(part, name)


def spectral_normed(part, name):
    nn.utils.spectral_norm(part, name)
    return lambda: nn.utils.remove_spectral_norm(part, name)


@pytest.mark.filterwarnings("ignore:.*weight_norm. is deprecated")
@pytest.mark.parametrize("change", [pruned, parametrized, weight_normed, spectral_normed])
@pytest.mark.parametrize(
    ("name", "tensor"),
    [
        ("hebbian", "weights.0"),
        ("thresholds", "threshold_b"),
        ("untied relu", "backward.1"),
        ("tied tanh", "bias.0"),
        ("sequential", "0.weight"),
    ],
)
def test_the_weights_in_use_are_read(name, tensor, change):
    module = chain(20, 9, 14) if name == "sequential" else MEMORIES[name]().to_torch()
    part, _, own_name = tensor.rpartition(".")
    make_permanent = change(module.get_submodule(part), own_name)
    a, b = (torch.tensor(side).to(next(module.parameters())) for side in (A, B))
    # A last step leaves behind what a hook has worked out.
    sgd = torch.optim.SGD(module.parameters(), lr=0.01)
    for _ in range(2):
        sgd.zero_grad()
        mse_loss(module(a), b).backward()
        sgd.step()
    back = robam.from_torch(module, A, B)
    assert all(part.training for part in module.modules())
    penalty = owm_penalty(module.eval())
    penalty.backward()

    make_permanent()
    plain = robam.from_torch(module, A, B)
    assert back.tensors_.keys() == plain.tensors_.keys()
    assert all(np.allclose(back.tensors_[key], x, atol=1e-6) for key, x in plain.tensors_.items())
    assert_close(module(a), back.field(a=A))
    assert torch.allclose(penalty, owm_penalty(list(module.parameters())))


def test_a_module_pruned_to_nothing_proves_nothing():
    bam = robam.BAM("max-margin").fit(A, B)
    module = bam.to_torch()
    prune.l1_unstructured(module.weights, "0", 0.97)
    assert bam.stored_.all() and not robam.from_torch(module, A, B).stored_.any()
    assert not (module(torch.tensor(A)) * torch.tensor(B) > 0).all(1).any()


def test_a_parameter_that_the_pass_ignores_is_ignored():
    module = MEMORIES["hebbian"]().to_torch()
    module.bias_b = nn.Parameter(100 * torch.tensor(B[0]).float())
    assert np.array_equal(robam.from_torch(module, A, B).field(a=A), A @ A.T @ B)


class Negating(torch.Tensor):
    """Weights that do not act as their values say."""

    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        with torch._C.DisableTorchFunctionSubclass():
            result = function(*args, **kwargs or {})
        return -result if function is nn.functional.linear else result


def with_negating_weights(*widths):
    network = chain(*widths)
    weights = network[0].weight.detach().as_subclass(Negating)
    del network[0].weight
    network[0].weight = weights
    return network


def with_cues_changed(name, change, of_side="ab"):
    """A module that changes its cues in a place where no list of methods looks."""
    module = MEMORIES[name]().to_torch()
    module._call_impl = lambda cues, side: module.forward(
        change(cues) if side in of_side else cues, side
    )
    return module


def without_units():
    module = MEMORIES["tied relu"]().to_torch()
    module.activation = None
    return module


@pytest.mark.parametrize(
    ("make", "backward", "side"),
    [
        (lambda: with_negating_weights(20, 9, 14), None, "A"),
        (lambda: nn.Sequential(with_negating_weights(20, 14), Sign()), None, "A"),
        (lambda: nn.Sequential(with_negating_weights(20, 14), nn.Tanh()), None, "A"),
        (lambda: chain(20, 9, 14), lambda: with_negating_weights(14, 9, 20), "B"),
        (lambda: with_cues_changed("hebbian", torch.sign), None, "A"),
        (lambda: with_cues_changed("hebbian", lambda x: 1.01 * x, "b"), None, "B"),
        (lambda: with_cues_changed("lookup", lambda x: torch.where(x == 0, 1, x)), None, "A"),
        (lambda: with_cues_changed("softmax", lambda x: x * math.nan), None, "A"),
        (lambda: with_cues_changed("untied step", lambda x: x.clamp(-1, 1)), None, "A"),
        (without_units, None, "A"),
    ],
)
def test_a_module_that_differs_from_its_weights_is_refused(make, backward, side):
    module = make()
    with pytest.raises(ValueError, match=f"from side {side}, .* differ on"):
        robam.from_torch(module, A, B, backward=backward and backward())
    assert module.training and torch.is_grad_enabled()


def test_a_pair_that_the_modules_rounding_loses_is_not_called_stored():
    # In float32 1 + 1e-9 is 1, and the bias then leaves a field of zero.
    layer, a, b = nn.Linear(2, 1), [[1, 1]], [[1]]
    layer.load_state_dict({"weight": torch.tensor([[1, 1e-9]]), "bias": torch.tensor([-1.0])})
    if layer(torch.ones(32, 2))[0] > 0:
        pytest.skip("this processor's product starts from the bias")
    with pytest.raises(ValueError, match="differ on"):
        robam.from_torch(layer, a, b)
    assert robam.from_torch(layer.double(), a, b).stored_.all()


@pytest.mark.parametrize("unit", [Sign, Step])
def test_rounding_at_a_jump_is_no_difference(unit):
    """Fields of tenths cancel on cues with unknown bits, up to a rounding that has either sign."""
    network = chain(20, 9, 14, unit=unit)
    tenths = np.random.default_rng(0).integers(-3, 4, (9, 20))
    tenths[:, 0] += 1 - tenths.sum(1) % 2  # Odd sums, so that they do not cancel on the pairs.
    network[0].load_state_dict({"weight": torch.tensor(tenths / 10), "bias": torch.zeros(9)})
    assert_close(network(torch.tensor(A).float()), robam.from_torch(network, A, B).field(a=A))


@pytest.mark.parametrize("ending", [nn.Identity, nn.Tanh, Sign])
@pytest.mark.parametrize("flatten", [(1, -1), (-2, -1), (1, 3)])
def test_a_network_of_pictures_is_run_on_pictures(flatten, ending):
    inner = chain(20, 9, 14)
    network = nn.Sequential(nn.Flatten(*flatten), inner, nn.Unflatten(1, (2, 7)), ending())
    bam = robam.from_torch(network, A.reshape(6, 4, 5), B)
    assert_close(inner(torch.tensor(A).float()), bam.field(a=bam.pairs_.a))


def test_a_hook_on_every_module_is_refused():
    with nn.modules.module.register_module_forward_hook(lambda *_: None):
        with pytest.raises(ValueError, match="hooks"):
            robam.from_torch(chain(20, 14), A, B)


class Doubled(nn.Linear):
    def forward(self, x):
        return 2 * super().forward(x)


class Rounded(Network):
    def _matrix(self, layer, side):
        return super()._matrix(layer, side).round()


def hooked():
    network = chain(20, 9, 14)
    network[0].register_forward_hook(lambda *_: None)
    return network


def back(*layers, **options):
    return robam.from_torch(nn.Sequential(*layers), A, B, **options)


def lookup():
    return robam.BAM().fit(A, B).to_torch()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: robam.BAM(shifts=1).fit("letters").to_torch(), "trained with shifts"),
        (
            lambda: robam.BAM(turns=True).fit(robam.read_pairs("letters", pairs=3)).to_torch(),
            "turns",
        ),
        (lambda: MEMORIES["hebbian"]().to_torch(beta=1), "beta is for an exponential"),
        (lambda: robam.BAM().fit(A, B).to_torch(beta=0), "above 0"),
        (lambda: robam.BAM().to_torch(), "Call fit first"),
        (lambda: lookup()(torch.tensor(B)), r"shape \(20,\)"),
        (lambda: lookup()(torch.tensor(A), side="A"), "'a' or 'b'"),
        (lambda: lookup().recall(), "no cues"),
        (lambda: lookup().recall(torch.tensor(A), torch.tensor(B[:2])), "same number"),
        (lambda: lookup().recall(torch.tensor(A), rounds=0), "at least 1"),
        (lambda: lookup().recall(torch.tensor(A), tie="up"), "keep, plus or minus"),
        (lambda: robam.from_torch(lookup(), A[::-1], B[::-1]), "To take back trained keys"),
        (lambda: robam.from_torch(lookup(), A, B, backward=chain(14, 20)), "of its own"),
        (lambda: Network({"weights.0": torch.eye(2), "bias.1": torch.ones(2)}), "for bias.1"),
        (lambda: back(chain(20, 9, 14, unit=nn.GELU)), "no place for GELU"),
        (lambda: back(chain(20, 14), nn.Sigmoid()), "no place for Sigmoid"),
        (lambda: back(chain(20, 14), nn.ReLU()), "loses the signs"),
        (lambda: back(chain(20, 9), chain(9, 14)), "take turns"),
        (lambda: back(nn.Tanh(), chain(20, 14)), "take turns"),
        (lambda: back(chain(20, 9, 7), nn.ReLU(), chain(7, 14)), "relu and tanh"),
        (lambda: back(chain(20, 9, 14), backward=chain(14, 9, 20, unit=nn.ReLU)), "relu and tanh"),
        (lambda: back(chain(20, 9, 14), backward=chain(14, 8, 20)), "shape|fit|width"),
        (lambda: back(chain(20, 9, 14), backward=chain(14, 20)), "shape|fit|width"),
        (lambda: back(chain(14, 20)), "do not lead from the 20 bits"),
        (lambda: back(Doubled(20, 14)), "no place for Doubled"),
        (lambda: robam.from_torch(Rounded({"weights.0": torch.eye(20)}), A, A), "for Rounded"),
        (lambda: back(hooked()), "hooks"),
        (lambda: back(chain(20, 14).half()), r"float16.*module\.float\(\)"),
        (lambda: robam.from_torch(lookup().bfloat16(), A, B), "bfloat16"),
        (lambda: back(chain(20, 14).to("meta")), "meta device"),
        (lambda: back(chain(20, 9), nn.Tanh(), chain(9, 14).double()), "cannot be run"),
        (lambda: robam.from_torch(chain(20, 14).state_dict(), A, B), "from_weights"),
        (lambda: owm_penalty(nn.Tanh()), "no matrix"),
        (lambda: gpa_penalty(chain(2, 2)(torch.eye(2)).sum(), torch.eye(2)), "requires_grad_"),
    ],
)
def test_what_cannot_be_done_rightly_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def errors_of(module):
    a, b = (torch.tensor(side, dtype=torch.float32, requires_grad=True) for side in (A, B))
    return (mse_loss(module(a), b.detach()), a), (mse_loss(module(b, "b"), a.detach()), b)


@pytest.mark.parametrize("hidden", [8, 17, (24, 9)])
def test_the_penalties_are_the_librarys_measures(hidden):
    bam = robam.BAM("same", hidden=hidden, epochs=20).fit(A, B)
    module, facts = bam.to_torch(), bam.summary_
    for side, end, (error, cues) in zip("ab", (0, -1), errors_of(module), strict=True):
        owm = owm_penalty(module.weights[end]).sqrt().item()
        assert owm == pytest.approx(facts[f"owm_{side}"], rel=1e-4)
        assert 1 - gpa_penalty(error, cues).item() == pytest.approx(facts[f"gpa_{side}"], abs=1e-4)


@pytest.mark.parametrize(("method", "sign_at_a"), [("same", 1), ("diff", -1)])
def test_the_penalties_make_up_the_librarys_loss(method, sign_at_a):
    start = robam.BAM("bp", hidden=(11, 9), epochs=3).fit(A, B)
    bam = robam.BAM(method, start_from=start, epochs=1, lambda_orth=0.01, lambda_align=0.5)
    module = start.to_torch()
    (from_a, a), (from_b, b) = errors_of(module)
    alignment = gpa_penalty(from_a, a, sign_at_a) + gpa_penalty(from_b, b)
    loss = from_a + from_b + 0.01 * owm_penalty(module) + 0.5 * alignment
    assert loss.item() == pytest.approx(bam.fit(A, B).summary_["history"]["loss"][0], rel=1e-4)
    if sign_at_a == 1:
        assert torch.allclose(gpa_penalty(from_a + from_b, (a, b)), alignment)


def test_the_penalties_of_any_network_have_the_right_gradients():
    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(1, 2, 2), nn.Tanh(), nn.Flatten(), nn.Linear(8, 3)).double()
    inputs = torch.randn(4, 1, 3, 3, dtype=torch.float64, requires_grad=True)

    def penalties(kernel):
        outputs = torch.func.functional_call(network, {"0.weight": kernel}, inputs)
        return owm_penalty(kernel), gpa_penalty(outputs.square().mean(), inputs)

    assert torch.autograd.gradcheck(penalties, network[0].weight)
    singular = [torch.linalg.svdvals(network[k].weight.flatten(1)) for k in (0, 3)]
    assert torch.allclose(owm_penalty(network), (torch.cat(singular) ** 2 - 1).square().sum())


def test_a_gradient_of_zero_is_not_aligned():
    module = lookup()
    (error, a), _ = errors_of(module)
    penalty = gpa_penalty(error, a)
    penalty.backward()
    assert penalty.item() == 1 and module.a.grad.isfinite().all()


def test_the_example_gives_a_verdict_on_each_penalty(python, root):
    printed = python(root / "examples/attention_penalties.py", 2)
    assert len(re.findall(r"^(plain|lookup) +100\.0 ", printed, re.MULTILINE)) == 2
    assert len(re.findall(r": (helps|hurts|makes no clear difference) \(", printed)) == 20


def test_the_guides_examples_store_every_pair(root):
    names = {}
    torch.manual_seed(0)
    for code in re.findall(r"```python\n(.*?)```", (root / "docs/pytorch.md").read_text(), re.S):
        exec(code, names)
    assert names["bam"].stored_.tolist() == [True] * 6
    assert robam.from_torch(names["module"], names["pairs"]).stored_.all()


def test_import_robam_imports_neither_pytorch_nor_scikit_learn(python):
    script = """
import sys
from robam import BAM
BAM().fit("letters").predict("letters")
print([name for name in ("torch", "sklearn") if name in sys.modules])
sys.modules["torch"] = None
try:
    BAM().fit("letters").to_torch()
except ImportError as error:
    print(error)
"""
    assert python("-c", script).splitlines() == [
        "[]",
        "robam.torch needs PyTorch. Run: pip install torch",
    ]


def test_gpa_ignores_the_scale_of_the_loss_and_rows_without_a_gradient():
    inputs = torch.tensor([[1.0, 2.0], [3.0, -1.0]], dtype=torch.float64, requires_grad=True)
    weights = torch.tensor([[2.0, 1.0], [0.0, 0.0]], dtype=torch.float64, requires_grad=True)
    for scale in [1.0, 1e-20]:
        penalty = robam.torch.gpa_penalty(scale * (weights * inputs).sum(), inputs)
        assert penalty.item() == pytest.approx(1 - 0.8 / 2)
        assert torch.autograd.grad(penalty, weights)[0][1].tolist() == [0, 0]
