"""Weights files: safetensors, with one JSON header that says how to rebuild the module. Nothing is ever unpickled."""

import json
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from skphylo.exceptions import InputError
from skphylo.io import atomic_write
from skphylo.networks._architectures import ARCHITECTURES, new_network
from skphylo.networks._base import DistanceNetwork

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("weights")


def write_tensors(path: str | PathLike[str], tensors: dict[str, torch.Tensor], header: dict[str, Any]) -> None:
    """Write tensors under a header, whole or not at all."""
    metadata = {"skphylo": json.dumps({"format_version": FORMAT_VERSION} | header, default=repr)}
    with atomic_write(path, binary=True) as file:
        file.write(safetensors.torch.save({name: t.cpu().contiguous() for name, t in tensors.items()}, metadata))


def read_tensors(path: str | PathLike[str]) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    """The tensors and the header of a file that `write_tensors` wrote."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["skphylo"])
            version, tensors = header["format_version"], {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path}: not a skphylo weights file ({error})") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: has format version {version}, but this skphylo reads {FORMAT_VERSION}: upgrade it")
    return tensors, header


def save_network(network: DistanceNetwork, path: str | PathLike[str], recipe: dict[str, Any] | None = None) -> None:
    """Write a network's weights with its architecture, its alphabet, and the recipe that trained it."""
    names = [name for name, kind in ARCHITECTURES.items() if type(network) is kind]
    if not names:
        raise InputError(f"a weights file cannot rebuild your own {type(network).__name__}: save its state_dict()")
    header = {"architecture": names[0], "alphabet": network.alphabet.name, "options": network.options}
    write_tensors(path, network.state_dict(), header | {"recipe": recipe or {}})


def load_network(source: str | PathLike[str]) -> DistanceNetwork:
    """A new network from a weights file, or the shipped one for "dna" or "protein"."""
    path = SHIPPED / f"{source}.safetensors" if source in ("dna", "protein") else source
    tensors, header = read_tensors(path)
    try:
        network = new_network(header["architecture"], header["alphabet"], **header["options"])
        network.load_state_dict(tensors)
    except (KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{path}: holds no distance network that this skphylo knows ({error})") from None
    return network.eval()


@cache
def shipped_network(alphabet: str) -> DistanceNetwork:
    """The shipped network for an alphabet. It is shared, so leave it as it is."""
    return load_network(alphabet).requires_grad_(False)
