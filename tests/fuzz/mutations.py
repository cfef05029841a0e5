"""Mutations that a coverage-guided fuzzer seldom finds, since it cannot see inside a regex."""

import re

AWKWARD = [
    *(text.encode() for text in "{}[]()<>\"'`\\$%#&@*_-|=:;,./ \t\n\r\f\0"),
    *(text.encode() for text in "²٣Ⅷßİ\u0301\u00a0\u0085\u2028\ufeff\ufdd1\ufdd3\U0001f98b"),
    *(b"\xff", b"\xed\xa0\x80", rb"\ud800", rb"\u0000", b"&#0;", b"&#xd800;", b"&#xfdd1;"),
    *(b"0", b"-1", b"0000", b"9999", b"2147483648", b"9" * 20, b"9" * 5000, b"1e999", b"NaN"),
    *(b"null", b"true", b'""', b"[]", b"{}", b"[null]", b"[[1]]", b"\n\n", rb"['\ud800']"),
]
_TOKEN = re.compile(rb'"[^"\n]{0,40}"(?!\w)|\\?\w+|.', re.DOTALL)
_NEAR_TOKENS = (1, 1, 1, 2, 2, 3, 4, 6, 10, 30)


def mutated(rng, data, seeds):
    for _ in range(rng.choice((1, 1, 2, 4))):
        before, piece, after = _cut(rng, data)
        other = rng.choice([rng.choice(AWKWARD), _cut(rng, rng.choice(seeds))[1]])
        choices = (b"", other, other + piece, piece + other, piece * rng.choice((2, 3, 50)))
        data = before + rng.choice([*choices, rng.randbytes(len(piece))]) + after
    return data


def stretching(rng, data, seeds):
    """A function from a size to the input with one piece repeated, or two that may nest."""
    before, first, rest = _cut(rng, data)
    first = rng.choice([first, first, rng.choice(AWKWARD), first + rng.choice(AWKWARD)])
    first = rng.choice([first, first, first, _cut(rng, rng.choice(seeds))[1]]) or b" "
    between, second, after = _cut(rng, rest) if rng.random() < 0.3 else (b"", b"", rest)

    def stretched(size):
        times = max(1, size // len(first + second))
        return before + first * times + between + second * times + after

    return stretched


def _cut(rng, data):
    tokens = _TOKEN.findall(data)
    start = rng.randrange(len(tokens) + 1)
    end = start + rng.choice(_NEAR_TOKENS)
    return b"".join(tokens[:start]), b"".join(tokens[start:end]), b"".join(tokens[end:])
