"""Newick text to and from the arrays of a tree, without recursion."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.exceptions import ParseError

TreeFields = tuple[list[str], np.ndarray, np.ndarray, np.ndarray, dict[int, str]]

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
# One support, or several as IQ-TREE writes them, with the bootstrap last: 98.8/100.
_SUPPORT_LABEL = re.compile(rf"(?:(?:{_NUMBER})?/)*({_NUMBER})")
# RAxML's [98], NHX's B=98, BEAST's posterior=0.98, MrBayes's prob=0.98, FigTree's label=98.
_SUPPORT_COMMENT = re.compile(rf'(?:\[|[&:,](?:B|posterior|prob|support|bootstrap|label)="?)({_NUMBER})"?[,:\]]')
_NEEDS_QUOTES = re.compile(r"""[\s\x00-\x20(),:;\[\]'"{}=\\\ufeff]|^$|^[#>]""")

_OPEN, _CLOSE, _COMMA, _COLON, _SEMICOLON, _BRACKET, _END_BRACKET, _QUOTE, _DOUBLE_QUOTE, _BLANK = b"(),:;[]'\" "

# What the scanner notes of each node. A piece of text takes two columns, for its start and its end.
_PARENT, _IS_CLADE, _LABEL, _LENGTH, _COMMENTS, _N_COLUMNS = 0, 1, 2, 4, 6, 8
# What it has read last of the current node.
_NOTHING, _AFTER_CLADE, _AFTER_LABEL, _AFTER_COLON, _AFTER_LENGTH = range(5)
_PROBLEMS = (
    "",
    "unexpected {found}; a name that holds any of ( ) [ ] , : ; needs quotes",
    "a tip has no name",
    "a branch length must follow the colon",
    "this quote or comment is never closed",
    "the tree ends before every '(' is closed",
    "{found} lies outside every pair of parentheses",
    "expected a Newick tree, such as (a,b,c);",
)
_FINE, _UNEXPECTED, _NO_NAME, _NO_LENGTH, _NOT_CLOSED, _TOO_SHORT, _OUTSIDE, _NO_TREE = range(len(_PROBLEMS))


def parse_newick(text: str, start: int = 0, end: int | None = None) -> Iterator[TreeFields]:
    """Yield the arguments of ``Tree`` for each tree in ``text[start:end]``."""
    part = text[start:end]
    nodes = np.zeros((sum(map(part.count, "(,;")) + 1, _N_COLUMNS), np.int64)
    letters = np.frombuffer(part.encode("utf-32-le", "surrogatepass"), np.uint32)
    problem, position, n_nodes = _scan(letters, nodes)
    if problem:
        raise error_at(text, start + position, _PROBLEMS[problem].format(found=repr(part[position : position + 1])))
    nodes[:, _LABEL:] += start
    roots = np.flatnonzero(nodes[:n_nodes, _PARENT] < 0).tolist()
    for root, next_root in zip(roots, [*roots[1:], n_nodes], strict=False):
        yield _tree_fields(text, nodes[root:next_root], root)


def error_at(text: str, position: int, problem: str) -> ParseError:
    """An error that gives the line and column of a position in the text."""
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return ParseError(f"line {line}, column {column}: {problem}")


@subroutine
def _end_of_token(letters: np.ndarray, start: int) -> int:
    """Where the comment, quoted name or word at `start` ends, or -1 if it never does. A word may hold blanks."""
    first, depth, end = letters[start], 0, start
    for i in range(start, len(letters)):
        c = letters[i]
        if first == _BRACKET:
            depth += int(c == _BRACKET) - int(c == _END_BRACKET)
            if depth == 0:
                return i + 1
        elif first in (_QUOTE, _DOUBLE_QUOTE):
            depth += int(c == first)
            if depth % 2 == 0 and (i + 1 == len(letters) or letters[i + 1] != first):
                return i + 1
        elif c < _BLANK or c in (_OPEN, _CLOSE, _COMMA, _COLON, _SEMICOLON, _BRACKET, _END_BRACKET):
            break
        elif c != _BLANK:
            end = i + 1
    return end if depth == 0 else -1


@kernel
def _scan(letters: np.ndarray, nodes: np.ndarray) -> tuple[int, int, int]:
    """Fill a row of `nodes` for each node, parents first. Return a problem, its position, and the number of nodes."""
    node, n_nodes, state, i = 0, 1, _NOTHING, 0
    nodes[0, _PARENT] = -1
    while i < len(letters):
        c, end, parent = letters[i], i + 1, nodes[node, _PARENT]
        if c in (_OPEN, _CLOSE, _COMMA, _SEMICOLON):
            if c == _OPEN and state != _NOTHING:
                return _UNEXPECTED, i, 0
            if c != _OPEN and state in (_NOTHING, _AFTER_COLON):
                return (_NO_NAME if state == _NOTHING else _NO_LENGTH), i, 0
            if c != _OPEN and (parent < 0) != (c == _SEMICOLON):
                return (_OUTSIDE if parent < 0 else _TOO_SHORT), i, 0
            if c == _CLOSE:
                node, state = parent, _AFTER_CLADE
                nodes[node, _IS_CLADE] = 1
            else:
                nodes[n_nodes, _PARENT] = node if c == _OPEN else parent
                node, n_nodes, state = n_nodes, n_nodes + 1, _NOTHING
        elif c == _COLON:
            if state == _NOTHING or state >= _AFTER_COLON:
                return (_NO_NAME if state == _NOTHING else _UNEXPECTED), i, 0
            state = _AFTER_COLON
        elif c > _BLANK:
            end = _end_of_token(letters, i)
            if end < 0:
                return _NOT_CLOSED, i, 0
            if c == _BRACKET:
                if nodes[node, _IS_CLADE]:
                    nodes[node, _COMMENTS] = nodes[node, _COMMENTS] or i
                    nodes[node, _COMMENTS + 1] = end
            elif end == i or state in (_AFTER_LABEL, _AFTER_LENGTH):
                return _UNEXPECTED, i, 0
            else:
                column, state = (_LENGTH, _AFTER_LENGTH) if state == _AFTER_COLON else (_LABEL, _AFTER_LABEL)
                nodes[node, column], nodes[node, column + 1] = i, end
        i = end
    if nodes[node, _PARENT] >= 0:
        return _TOO_SHORT, i, 0
    if state == _NOTHING:
        return _FINE, i, n_nodes - 1
    if state == _AFTER_COLON:
        return _NO_LENGTH, i, 0
    # Closed parentheses show that the last tree is whole, even if it lacks its semicolon.
    return (_FINE if nodes[node, _IS_CLADE] else _NO_TREE), nodes[node, _LABEL], n_nodes


def _tree_fields(text: str, nodes: np.ndarray, root: int) -> TreeFields:
    """Number the scanned nodes of one tree from the tips up, and read their pieces of text."""
    tips = np.flatnonzero(nodes[:, _IS_CLADE] == 0)
    order = np.concatenate([tips, np.flatnonzero(nodes[:, _IS_CLADE])[::-1]])
    nodes, rank = nodes[order], np.empty_like(order)
    rank[order] = np.arange(len(order))
    parents = np.append(rank[nodes[:-1, _PARENT] - root], -1)

    def pieces(column: int, first: int = 0) -> tuple[list[int], list[str]]:
        rows = first + np.flatnonzero(nodes[first:, column] < nodes[first:, column + 1])
        spans = zip(nodes[rows, column].tolist(), nodes[rows, column + 1].tolist(), strict=True)
        return rows.tolist(), [text[start:end] for start, end in spans]

    labelled, words = pieces(_LABEL)
    names = [word if word[0] not in "'\"" else unquote(word) for word in words[: len(tips)]]
    if len(set(names)) < len(names):
        first_seen: dict[str, int] = {}
        tip = next(tip for tip, name in enumerate(names) if first_seen.setdefault(name, tip) != tip)
        raise error_at(text, nodes[tip, _LABEL], f"the tip name {names[tip]!r} is repeated")

    lengths, supports, labels = np.full(len(order), np.nan), np.full(len(order), np.nan), {}
    measured, numbers = pieces(_LENGTH)
    lengths[measured] = [_length(number) for number in numbers]
    for node in np.flatnonzero(np.isinf(lengths)):
        start, end = nodes[node, _LENGTH : _LENGTH + 2]
        raise error_at(text, start, f"{text[start:end][:40]!r} is no branch length")

    for node, comments in zip(*pieces(_COMMENTS, len(tips)), strict=True):
        if match := _SUPPORT_COMMENT.search(comments):
            supports[node] = float(match[1])
    for node, word in zip(labelled[len(tips) :], words[len(tips) :], strict=True):
        support = support_in(word)
        if support is None or "/" in word:
            labels[node] = unquote(word)
        if support is not None:
            supports[node] = support
    supports[np.isinf(supports)] = np.nan
    return names, parents, lengths, supports, labels


def _length(number: str) -> float:
    try:
        return math.inf if "_" in number else float(number)
    except ValueError:
        return math.inf


def support_in(label: str) -> float | None:
    """The support that a label such as ``95`` or ``98.8/95`` states, or None if the label is a name."""
    match = _SUPPORT_LABEL.fullmatch(label)
    return float(match[1]) if match else None


def format_newick(
    names: Sequence[str],
    parents: np.ndarray,
    lengths: np.ndarray,
    supports: np.ndarray,
    labels: Mapping[int, str],
    preorder: np.ndarray,
) -> str:
    """Write a tree whose nodes are walked in `preorder`."""
    texts = [*map(quote, names), *("" if math.isnan(s) else _number(s) for s in supports[len(names) :].tolist())]
    comments = {}
    for node, label in labels.items():
        if "/" in label and support_in(label) == supports[node]:
            texts[node] = label
        else:
            comments[node] = texts[node] and f"[&&NHX:B={texts[node]}]"
            texts[node] = quote(label) if support_in(label) is None else f"'{label}'"
    texts = [text if math.isnan(x) else f"{text}:{_number(x)}" for text, x in zip(texts, lengths.tolist(), strict=True)]
    for node, comment in comments.items():
        texts[node] += comment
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


def quote(name: str, needs_quotes: re.Pattern[str] = _NEEDS_QUOTES) -> str:
    """The name as one word of Newick."""
    return "'" + name.replace("'", "''") + "'" if needs_quotes.search(name) else name


def unquote(word: str) -> str:
    """The name that a word of Newick stands for."""
    return word[1:-1].replace(word[0] * 2, word[0]) if word[0] in "'\"" else word


def _number(value: float) -> str:
    return repr(value).removesuffix(".0")
