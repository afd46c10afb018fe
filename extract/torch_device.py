"""Make a GPU compute what the CPU does."""

import torch

from extract.block import Device
from extract.errors import UserError


def prepare(device: Device) -> None:
    if device == "cpu":
        return
    if not torch.cuda.is_available():
        raise UserError(
            f"The GPU was chosen, but PyTorch {torch.__version__} cannot use it. "
            "Install a CUDA build of PyTorch that suits the driver, or set device to cpu."
        )
    # By default convolutions run in TensorFloat-32, which keeps only 10 bits of each number.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_tf32 = False
