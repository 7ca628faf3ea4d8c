"""Memories as PyTorch modules, and the regularisers of Lin, Yeap, Kiringa and Zhang (2025).

`robam.BAM.to_torch` makes a module, and `robam.from_torch` brings one back.
"""

try:
    import torch  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "torch":
        raise
    raise ModuleNotFoundError(
        "robam.torch needs PyTorch. Run: pip install torch", name="torch"
    ) from None

from robam.torch._attention import Attention
from robam.torch._memory import Memory, States
from robam.torch._network import Network
from robam.torch._penalties import gpa_penalty, owm_penalty
from robam.torch._units import Sign, Step

__all__ = [
    "Attention",
    "Memory",
    "Network",
    "Sign",
    "States",
    "Step",
    "gpa_penalty",
    "owm_penalty",
]
