"""Recipes: TOML files in which each table says how to train one weights file."""

import tomllib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm.auto import trange

from skphylo.containers import get_alphabet
from skphylo.exceptions import InputError, ParseError, listing
from skphylo.io import read_text
from skphylo.networks import load_network, new_network, save_network
from skphylo.networks.chooser import Chooser, save_chooser
from skphylo.simulation import Simulator
from skphylo.training._chooser import fit_chooser, lessons
from skphylo.training._sources import Example, Mixture, Source, Subsamples, read_examples
from skphylo.training._train import train

_NETWORK_KEYS = {"architecture", "options", "start", "data"}
_TRAINING_KEYS = {
    "loss",
    "max_epochs",
    "epoch_size",
    "batch_size",
    "optimizer",
    "lr",
    "weight_decay",
    "patience",
    "seed",
}
_CHOOSER_KEYS = {"architecture", "networks", "stages", "max_epochs", "seed", "data"}
_VALIDATION_SIZE = 100  # alignments from each source


def follow_recipe(
    path: str | PathLike[str],
    folder: str | PathLike[str],
    *,
    data: str | PathLike[str] = ".",
    only: str | None = None,
    device: str = "cpu",
    verbose: bool = False,
) -> Iterator[tuple[Path, list[dict[str, Any]]]]:
    """Train each table of a recipe, or `only` one, into ``folder/NAME.safetensors``; yield each file and its history.

    Real alignments are looked for in the folder `data`. A network resumes from ``folder/NAME.checkpoint``.
    """
    try:
        recipe = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise ParseError(f"{path}: {error}") from None
    if not recipe or (only is not None and only not in recipe):
        raise InputError(f"{path}: has no table{f' named {only!r}' if only else ''}")
    for name, table in recipe.items():
        if not (isinstance(table, dict) and table.get("data") and name.replace("-", "_").isidentifier()):
            raise InputError(f"{path}: {name!r} must be a table with a plain name, and at least one [[{name}.data]]")
        known = _CHOOSER_KEYS if table.get("architecture") == "chooser" else _NETWORK_KEYS | _TRAINING_KEYS
        if unknown := sorted(table.keys() - known):
            raise InputError(f"{path}: [{name}] has the unknown keys {listing(unknown)}")
    Path(folder).mkdir(parents=True, exist_ok=True)

    def weights(name: str) -> Path | str:
        return Path(folder, f"{name}.safetensors") if name in recipe else name

    for name in [only] if only else recipe:
        table, output = recipe[name], Path(weights(name))
        try:
            mixture, validation = _sources(table["data"], Path(data))
        except (TypeError, KeyError) as error:
            raise InputError(f"{path}: [[{name}.data]] is not a simulation or a file ({error})") from None
        if table.get("architecture") == "chooser":
            networks = [load_network(weights(network)) for network in table.get("networks", ("dna", "protein"))]
            yield output, _train_chooser(table, mixture, {n.alphabet: n for n in networks}, output, verbose)
            continue
        architecture, settings = table.get("architecture", "pair_counts"), table.keys() & _TRAINING_KEYS
        network = new_network(architecture, mixture.alphabet, table.get("seed", 0), **table.get("options", {}))
        if "start" in table:  # which may be of the other alphabet
            network.load_state_dict(load_network(weights(table["start"])).state_dict())
        history = train(
            network,
            mixture,
            **{key: table[key] for key in settings},
            validation=validation,
            checkpoint=output.with_suffix(".checkpoint"),
            device=device,
            verbose=verbose,
        )
        save_network(network, output, table)
        yield output, history


def _sources(entries: list[dict[str, Any]], folder: Path) -> tuple[Mixture, list[Example]]:
    """The mixture of a table's data, and a validation set: held-out studies, and simulations with their own seed."""
    sources: list[Source] = []
    validation: list[Example] = []
    for entry in entries:
        options: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()
        }
        options.pop("share", None)
        if "file" in options:
            kept, held = read_examples(folder / options["file"], get_alphabet(options["alphabet"]), options["held_out"])
            sources.append(Subsamples(kept, options["n_taxa"]))
            validation += held[:_VALIDATION_SIZE]
        else:
            sources.append(Simulator(**options))
    shares = np.array([entry.get("share", 1.0) for entry in entries])
    rng = np.random.default_rng(2**40)
    validation += [sources[0].draw(rng) for _ in range(_VALIDATION_SIZE * isinstance(sources[0], Simulator))]
    return Mixture(sources, (shares / shares.sum()).tolist()), validation


def _train_chooser(
    table: dict[str, Any], mixture: Mixture, networks: dict[Any, Any], output: Path, verbose: bool
) -> list[dict[str, Any]]:
    """Each stage refines fresh alignments with the chooser so far, and then trains on all that has been seen."""
    seed, taught, history = table.get("seed", 0), [], []
    rng = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        chooser = Chooser()
    for stage, size in enumerate(table.get("stages", [1000]), 1):
        for _ in trange(size, unit=" alignments", disable=not verbose, mininterval=1):
            source = mixture.choose(rng)
            alignment, truth = source.draw(rng)
            if len(alignment.patterns.codes) > 3:
                is_true = isinstance(source, Simulator)
                taught.append(lessons(alignment, truth, networks[source.alphabet], chooser, is_true=is_true))
        history.append({"epoch": stage, "train_loss": fit_chooser(chooser, taught, table.get("max_epochs", 4), seed)})
        if stage == 1:  # its final trees are those of an untrained chooser
            for lesson in taught:
                lesson["labels"][:, 3] = 0
    save_chooser(chooser, output, table)
    return history
