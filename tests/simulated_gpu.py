"""A make-believe card for PyTorch. It computes on the CPU, but refuses what CUDA refuses of where tensors lie.

So it finds a tensor left on the wrong device. It says nothing about a real GPU's numbers, kernels or speed.
"""

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

CARD = torch.device("cuda", 0)
_MAY_MIX = {"copy_", "_has_compatible_shallow_copy_type", "__set__"}


def on_card(tensor):
    with torch._C.DisableTorchFunction():
        return getattr(tensor.untyped_storage(), "on_card", False)


def _tensors(*things):
    return [leaf for leaf in tree_leaves(things) if isinstance(leaf, torch.Tensor)]


def _is_device(thing):
    return isinstance(thing, torch.device | str) and str(thing).partition(":")[0] in ("cpu", "cuda")


class SimulatedGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.operations = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = function.__name__, kwargs or {}
        if name in ("device", "_parse_to"):
            return function(*args, **kwargs)
        inputs = _tensors(args, kwargs)
        there = any(map(on_card, inputs))
        if there and function == torch.Tensor.device.__get__:
            return CARD
        if there and name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")

        named = [torch.device(leaf) for leaf in tree_leaves((args, kwargs)) if _is_device(leaf)]
        if named or name in ("cpu", "cuda"):
            target = (named[0].type if named else name) == "cuda"
            args, kwargs = tree_map(lambda leaf: "cpu" if _is_device(leaf) else leaf, (args, kwargs))
            result = args[0] if name in ("cpu", "cuda") else function(*args, **kwargs)
            result = result.clone() if inputs and target != there else result
        elif name in ("__getitem__", "__setitem__") and on_card(args[0]):  # indices may stay on the CPU
            target, result = True, function(*args, **kwargs)
        else:
            left_behind = [tensor for tensor in inputs if tensor.dim() and tensor.numel() and not on_card(tensor)]
            if there and left_behind and name not in _MAY_MIX:
                raise RuntimeError(f"{name}: expected all tensors to be on the same device")
            target, result = there and name not in _MAY_MIX, function(*args, **kwargs)
        for tensor in _tensors(result) if target else []:
            self.operations += 1
            tensor.untyped_storage().on_card = True
        return result
