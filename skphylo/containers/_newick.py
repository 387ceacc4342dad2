"""Newick text to and from the arrays of a tree, without recursion."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from skphylo.exceptions import ParseError

_TOKEN = re.compile(r"\[[^\]]*\]|'(?:[^']|'')*'|[^\s(),:;\[\]']+|\S")
_NEEDS_QUOTES = re.compile(r"""[\s(),:;\[\]'"{}=\\]|^$""")

TreeFields = tuple[list[str], np.ndarray, np.ndarray, np.ndarray, dict[int, str]]


def parse_newick(text: str) -> Iterator[TreeFields]:
    """Yield the arguments of ``Tree`` for each tree in the text."""
    parents, lengths, labels, tips, node, previous = [-1], [math.nan], {}, [], 0, ""
    for match in _TOKEN.finditer(text):
        token = match.group()
        try:
            if token[0] == "[" and len(token) > 1:
                continue
            if token in "(,":
                parents.append(node if token == "(" else parents[node])
                lengths.append(math.nan)
                node = len(parents) - 1
            elif token == ")":
                node = parents[node]
            elif token == ";":
                yield _tips_first(parents, lengths, labels, tips)
                parents, lengths, labels, tips, node = [-1], [math.nan], {}, [], 0
            elif previous == ":":
                lengths[node] = float(token)
            elif token != ":":
                labels[node] = token[1:-1].replace("''", "'") if token[0] == "'" else token
                if previous != ")":
                    tips.append(node)
        except ValueError:
            raise ParseError(f"unexpected {token!r} at character {match.start() + 1}") from None
        previous = token


def _tips_first(parents: list[int], lengths: list[float], labels: dict[int, str], tips: list[int]) -> TreeFields:
    order = np.array(tips + sorted(set(parents) - {-1}, reverse=True))
    rank = np.full(len(parents) + 1, -1)
    rank[order] = np.arange(len(order))
    names, supports, texts = [labels.pop(tip) for tip in tips], np.full(len(order), np.nan), {}
    for node, label in labels.items():
        try:
            supports[rank[node]] = float(label)
        except ValueError:
            texts[int(rank[node])] = label
    return names, rank[np.array(parents)[order]], np.array(lengths)[order], supports, texts


def format_newick(
    names: Sequence[str],
    parents: np.ndarray,
    lengths: np.ndarray,
    supports: np.ndarray,
    labels: Mapping[int, str],
    preorder: np.ndarray,
) -> str:
    """Write a tree whose nodes are walked in `preorder`."""
    texts = [*map(_quoted, names), *("" if math.isnan(s) else _number(s) for s in supports[len(names) :].tolist())]
    for node, label in labels.items():
        texts[node] = _quoted(label)
    texts = [text if math.isnan(x) else f"{text}:{_number(x)}" for text, x in zip(texts, lengths.tolist(), strict=True)]
    parent_of, parts, open_nodes = parents.tolist(), [], [-1]
    for node in preorder.tolist():
        while open_nodes[-1] != parent_of[node]:
            parts.append(")" + texts[open_nodes.pop()])
        if parts and parts[-1] != "(":
            parts.append(",")
        if node < len(names):
            parts.append(texts[node])
        else:
            parts.append("(")
            open_nodes.append(node)
    return "".join(parts + [")" + texts[node] for node in open_nodes[:0:-1]]) + ";"


def _quoted(name: str) -> str:
    return "'" + name.replace("'", "''") + "'" if _NEEDS_QUOTES.search(name) else name


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")
