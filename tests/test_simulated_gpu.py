import numpy as np
import pytest
import torch

from tests.simulated_gpu import SimulatedGpu


@pytest.mark.parametrize(
    "mistake",
    [
        lambda there, here: there + here,
        lambda there, here: torch.cat([there * 2, here]),
        lambda there, here: torch.nn.Linear(2, 2)(there),
        lambda there, here: torch.nn.Linear(2, 2).to("cuda")(here),
        lambda there, here: here[there.long()],
        lambda there, here: there.numpy(),
        lambda there, here: np.asarray(there[:1]),
    ],
)
def test_it_refuses_what_cuda_refuses(mistake):
    with SimulatedGpu(), pytest.raises((RuntimeError, TypeError), match="device"):
        mistake(torch.ones(2, device="cuda"), torch.ones(2))


def test_a_move_leaves_the_original_where_it_was():
    with SimulatedGpu():
        here = torch.ones(2)
        there = here.to("cuda")
        assert (there.cpu() + here).numpy().tolist() == [2, 2]
        assert (here.device.type, there.device.type) == ("cpu", "cuda")
