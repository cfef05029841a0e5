"""Checks that a formula is sure to compile, and to do nothing but print."""

import re

_SYMBOL_NAMES = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "aleph approx ast bullet cap cdot circ cup dagger ell equiv exists forall ge geq gg in "
    "infty langle le leftarrow leftrightarrow leq ll mp nabla odot oplus otimes parallel "
    "partial perp pm prime propto rangle rightarrow Rightarrow sim simeq star subset supset "
    "times to vee wedge wp"
)
# These can be a subscript or an argument without braces.
SYMBOLS = _SYMBOL_NAMES.split()
# Those of amsmath and amssymb, with what stands in for them where a document has neither.
FALLBACKS = {"mathbb": "mathbf", "Bbb": "mathbf", "mathfrak": "mathbf", "text": "mathrm"}

_COMPOUNDS = "cdots cos dots exp hbar int ldots ln log ne neq prod sin sum tan"
_SWITCHES = "bf cal it rm sf tt quad"
_NOT_ATOMS = {*_SWITCHES.split(), *",;! "}
_ACCENT_NAMES = "bar check ddot dot hat overline tilde vec widehat widetilde"
_ACCENTS = set(_ACCENT_NAMES.split())
_FONTS = "mathbf mathcal mathit mathrm mathsf mathtt sqrt"
_ARGUMENTS = {
    **dict.fromkeys([*SYMBOLS, *_COMPOUNDS.split()], 0),
    **dict.fromkeys([*_ACCENTS, *_FONTS.split(), *FALLBACKS], 1),
    "frac": 2,
}
_TOKEN = re.compile(r"\\(?:[A-Za-z]++|.)|\S")
_CHARACTER = re.compile(r"[A-Za-z0-9+=<>()\[\]|/*.,:;!?-]")
# amsmath's \text leaves maths, so only words may follow it.
_TEXT_WITH_MATHS = re.compile(r"\\text(?![A-Za-z])(?!\{[A-Za-z0-9 .,-]*+\})|\\sqrt *+\[")
_DEEPEST = 8


class _UnsafeError(Exception):
    pass


def is_safe(maths: str) -> bool:
    """Whether what stands between two dollars is well formed and has only known commands."""
    if not maths.isascii() or _TEXT_WITH_MATHS.search(maths):
        return False
    tokens = ["}", *reversed(_TOKEN.findall(maths))]
    try:
        _group(tokens, 0)
    except (_UnsafeError, IndexError):
        return False
    return not tokens


def _group(tokens: list[str], depth: int) -> set[str]:
    """Takes tokens up to the closing brace. Gives the scripts that cannot follow it."""
    if depth > _DEEPEST:
        raise _UnsafeError
    scripts: set[str] = set()
    accented = False
    while (token := tokens.pop()) != "}":
        name = token[1:] if token.startswith("\\") else None
        if token in ("^", "_", "'"):
            script = "_" if token == "_" else "^"
            if script in scripts:
                raise _UnsafeError
            scripts.add(script)
            if token != "'":
                _argument(tokens, depth)
        elif token == "{":
            scripts, accented = _group(tokens, depth + 1), True
        elif name in _ARGUMENTS:
            scripts, accented = set(), accented or name in _ACCENTS
            for _ in range(_ARGUMENTS[name]):
                scripts |= _argument(tokens, depth)
        elif _CHARACTER.fullmatch(token):
            scripts = set()
        elif name not in _NOT_ATOMS:
            raise _UnsafeError
    # TeX drops the braces around an accented symbol, so its scripts meet those that follow.
    return scripts if accented else set()


def _argument(tokens: list[str], depth: int) -> set[str]:
    token = tokens.pop()
    if token == "{":
        return _group(tokens, depth + 1)
    if _CHARACTER.fullmatch(token) or token[1:] in SYMBOLS:
        return set()
    raise _UnsafeError
