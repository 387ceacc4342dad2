"""Newick text to and from the arrays of a tree, without recursion."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from skphylo._compile import kernel, subroutine
from skphylo.containers._decimal import UNREAD, read_decimal
from skphylo.exceptions import ParseError

TreeFields = tuple[list[str], np.ndarray, np.ndarray, np.ndarray, dict[int, str]]

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
# One support, or several as IQ-TREE writes them, with the bootstrap last: 98.8/100.
_SUPPORT_LABEL = re.compile(rf"(?:(?:{_NUMBER})?/)*({_NUMBER})")
# RAxML's [98], NHX's B=98, BEAST's posterior=0.98, MrBayes's prob=0.98, FigTree's label=98.
_SUPPORT_COMMENT = re.compile(rf'(?:\[|[&:,](?:B|posterior|prob|support|bootstrap|label)="?)({_NUMBER})"?[,:\]]')
_NEEDS_QUOTES = re.compile(r"""[\s\x00-\x20(),:;\[\]'"{}=\\\ufeff]|^$|^[#>]""")

_OPEN, _CLOSE, _COMMA, _COLON, _SEMICOLON, _BRACKET, _END_BRACKET, _QUOTE, _DOUBLE_QUOTE, _BLANK = b"(),:;[]'\" "
_IN_WORD = np.array([byte >= _BLANK and byte not in b"(),:;[]" for byte in range(256)])
_UTF8 = ("utf-8", "surrogatepass")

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
    data = text[start:end].encode(*_UTF8)

    def refuse(problem: str, position: int) -> ParseError:
        return error_at(text, start + len(data[:position].decode(*_UTF8)), problem)

    letters, position = np.frombuffer(data, np.uint8), 0
    nodes = np.empty((_count_nodes(letters), _N_COLUMNS), np.int64)
    while position < len(data):
        problem, position, n_nodes = _scan(letters, position, nodes)
        if problem:
            found = data[position : position + 4].decode(errors="replace")[:1]
            raise refuse(_PROBLEMS[problem].format(found=repr(found)), position)
        if n_nodes:
            yield _tree_fields(data, nodes, *_arrange(letters, nodes, n_nodes), refuse=refuse)


def error_at(text: str, position: int, problem: str) -> ParseError:
    """An error that gives the line and column of a position in the text."""
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return ParseError(f"line {line}, column {column}: {problem}")


@kernel
def _count_nodes(letters: np.ndarray) -> int:
    """No tree in the text has more nodes than this."""
    count = 1
    for i in range(len(letters)):
        count += int(letters[i] == _OPEN) + int(letters[i] == _COMMA)
    return count


@subroutine
def _end_of_token(letters: np.ndarray, start: int) -> int:
    """Where the comment, quoted name or word at `start` ends, or -1 if it never does. A word may hold blanks."""
    first, depth, end = letters[start], 0, start
    if first not in (_BRACKET, _QUOTE, _DOUBLE_QUOTE):
        while end < len(letters) and _IN_WORD[letters[np.uint64(end)]]:
            end += 1
        while end > start and letters[end - 1] == _BLANK:
            end -= 1
        return end
    for i in range(start, len(letters)):
        depth += int(letters[i] == first) - int(first == _BRACKET and letters[i] == _END_BRACKET)
        is_doubled = i + 1 < len(letters) and letters[i + 1] == first
        if depth == 0 or (first != _BRACKET and depth % 2 == 0 and not is_doubled):
            return i + 1
    return -1


@subroutine
def _new_node(nodes: np.ndarray, node: int, parent: int) -> None:
    for column in range(_N_COLUMNS):
        nodes[node, column] = 0
    nodes[node, _PARENT] = parent


@kernel
def _scan(letters: np.ndarray, i: int, nodes: np.ndarray) -> tuple[int, int, int]:
    """Fill a row of `nodes` for each node of the tree at `i`, parents first.

    Returns a problem, the position of that or of the tree's end, and the number of nodes: 0 if only blanks are left.
    """
    node, n_nodes, state = 0, 1, _NOTHING
    _new_node(nodes, node, -1)
    while i < len(letters):
        c, end, parent = letters[i], i + 1, nodes[node, _PARENT]
        if c in (_OPEN, _CLOSE, _COMMA, _SEMICOLON):
            if c == _OPEN and state != _NOTHING:
                return _UNEXPECTED, i, 0
            if c != _OPEN and state in (_NOTHING, _AFTER_COLON):
                return (_NO_NAME if state == _NOTHING else _NO_LENGTH), i, 0
            if c != _OPEN and (parent < 0) != (c == _SEMICOLON):
                return (_OUTSIDE if parent < 0 else _TOO_SHORT), i, 0
            if c == _SEMICOLON:
                return _FINE, end, n_nodes
            if c == _CLOSE:
                node, state = parent, _AFTER_CLADE
                nodes[node, _IS_CLADE] = 1
            else:
                _new_node(nodes, n_nodes, node if c == _OPEN else parent)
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
    if nodes[node, _PARENT] >= 0 or state == _AFTER_COLON:
        return (_NO_LENGTH if state == _AFTER_COLON else _TOO_SHORT), i, 0
    if nodes[node, _IS_CLADE]:  # closed parentheses show that the last tree is whole, even without its semicolon
        return _FINE, i, n_nodes
    return (_FINE, i, 0) if state == _NOTHING else (_NO_TREE, nodes[node, _LABEL], 0)


@kernel
def _arrange(letters: np.ndarray, nodes: np.ndarray, n_nodes: int) -> tuple[np.ndarray, ...]:
    """Number the scanned nodes from the tips up, and read all that is plain.

    Returns each node's row of `nodes`, parent, length and support; the tips' names, each followed by a zero byte; and
    the nodes with text that is left to Python.
    """
    rows, ranks = np.empty(n_nodes, np.int64), np.empty(n_nodes, np.int64)
    n_tips, clade, n_letters = 0, n_nodes, 0
    for row in range(n_nodes):
        if nodes[row, _IS_CLADE]:
            clade -= 1
            rows[clade], ranks[row] = row, clade
        else:
            rows[n_tips], ranks[row] = row, n_tips
            n_tips, n_letters = n_tips + 1, n_letters + nodes[row, _LABEL + 1] - nodes[row, _LABEL] + 1
    parents, lengths, supports = np.empty(n_nodes, np.int64), np.empty(n_nodes), np.empty(n_nodes)
    names, unread, n_letters, n_unread = np.empty(n_letters, np.uint8), np.empty(n_nodes, np.int64), 0, 0
    for node in range(n_nodes):
        row = rows[node]
        start, end = nodes[row, _LABEL], nodes[row, _LABEL + 1]
        parents[node] = ranks[nodes[row, _PARENT]] if row else -1
        lengths[node] = read_decimal(letters, nodes[row, _LENGTH], nodes[row, _LENGTH + 1])
        supports[node] = read_decimal(letters, start, end) if node >= n_tips else np.nan
        is_plain = lengths[node] != UNREAD and supports[node] != UNREAD and not nodes[row, _COMMENTS]
        if node < n_tips:
            is_quoted = letters[start] in (_QUOTE, _DOUBLE_QUOTE)
            for i in range(start, start if is_quoted else end):
                names[n_letters] = letters[i]
                n_letters += 1
            names[n_letters], n_letters, is_plain = 0, n_letters + 1, is_plain and not is_quoted
        if not is_plain:
            unread[n_unread], n_unread = node, n_unread + 1
    return rows, parents, lengths, supports, names[:n_letters], unread[:n_unread]


def _tree_fields(
    data: bytes, nodes: np.ndarray, *arranged: np.ndarray, refuse: Callable[[str, int], ParseError]
) -> TreeFields:
    """Read the rest of an arranged tree: quoted names, labels, comments and unusual numbers."""
    rows, parents, lengths, supports, name_letters, unread = arranged
    names, labels = name_letters.tobytes().decode(*_UTF8).split("\0")[:-1], {}
    for node, row in zip(unread.tolist(), nodes[rows[unread]].tolist() if len(unread) else (), strict=True):
        word, number, comments = (data[row[c] : row[c + 1]].decode(*_UTF8) for c in (_LABEL, _LENGTH, _COMMENTS))
        if lengths[node] == UNREAD:
            lengths[node] = _length(number)
            if math.isinf(lengths[node]):
                raise refuse(f"{number[:40]!r} is no branch length", row[_LENGTH])
        if node < len(names):
            names[node] = unquote(word)
            continue
        support = support_in(word)
        if word and (support is None or "/" in word):
            labels[node] = unquote(word)
        if support is None and (match := _SUPPORT_COMMENT.search(comments)):
            support = float(match[1])
        supports[node] = math.nan if support is None or math.isinf(support) else support
    if len(set(names)) < len(names):
        first_seen: dict[str, int] = {}
        tip = next(tip for tip, name in enumerate(names) if first_seen.setdefault(name, tip) != tip)
        raise refuse(f"the tip name {names[tip]!r} is repeated", nodes[rows[tip], _LABEL])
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
