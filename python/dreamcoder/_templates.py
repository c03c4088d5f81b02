"""The Python forms of the built-in primitives. The tests compare them with the engine."""

EXPORTABLE = ("list", "text", "origami", "physics", "regression")

TEMPLATES = {
    **{number: number for number in ("0", "1")},
    **{"0.": "0.0", "1.": "1.0", "pi": "3.141592653589793"},
    **{f"{sign}{dot}": f"{{0}} {sign} {{1}}" for sign in "+-*/" for dot in ("", ".")},
    **{"'.'": "'.'", "','": "','", "'-'": "'-'", "SPACE": "' '", "LPAREN": "'('", "RPAREN": "')'"},
    "if": "{1} if {0} else {2}",
    "gt?": "{0} > {1}",
    "eq?": "{0} == {1}",
    "char-eq?": "{0} == {1}",
    "empty": "[]",
    "cons": "[{0}, *{1}]",
    "car": "{0}[0]",
    "empty?": "not {0}",
    "length": "len({0})",
    "range": "list(range({0}))",
    "map": "list(map({0}, {1}))",
    "cdr": "cdr({0})",
    "index": "index({0}, {1})",
    "fold": "fold({0}, {1}, {2})",
    "unfold": "unfold({0}, {1}, {2}, {3})",
    "zip": "zip_with({0}, {1}, {2})",
    "fix1": "fix({0}, {1})",
    "mod": "remainder({0}, {1})",
    "is-prime": "is_prime({0})",
    "is-square": "is_square({0})",
    "power": "pow({0}, {1})",
}
#: Those that the paper's languages have in their place.
PAPER_TEMPLATES = {"pi": "3.14", "is-prime": "is_small_prime({0})"}

HELPERS = {
    "pow": "from math import pow",
    "cdr": """\
def cdr(xs):
    _, *rest = xs
    return rest""",
    "index": """\
def index(position, xs):
    if position < 0:
        raise IndexError(position)
    return xs[position]""",
    "fold": """\
def fold(xs, total, step):
    for x in xs[::-1]:
        total = step(x, total)
    return total""",
    "unfold": """\
def unfold(seed, stop, emit, advance):
    results = []
    while not stop(seed):
        results.append(emit(seed))
        seed = advance(seed)
    return results""",
    "zip_with": """\
def zip_with(xs, ys, combine):
    return [combine(x, y) for x, y in zip(xs, ys, strict=True)]""",
    "fix": """\
def fix(x, body):
    return body(lambda y: fix(y, body), x)""",
    "remainder": """\
def remainder(a, b):
    return abs(a) % abs(b) * (-1 if a < 0 else 1)""",
    "is_prime": """\
def is_prime(n):
    # Miller-Rabin, which these bases make exact below 2**64.
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
    if n < 2 or any(n % base == 0 for base in bases):
        return n in bases
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    odd = (n - 1) >> twos
    powers = ([base.__pow__(odd << k, n) for k in range(twos)] for base in bases)
    return all(row[0] == 1 or n - 1 in row for row in powers)""",
    "is_small_prime": """\
def is_small_prime(n):
    return 2 <= n < 200 and all(n % divisor for divisor in range(2, n))""",
    "is_square": """\
def is_square(n):
    from math import isqrt

    return isqrt(n) ** 2 == n""",
}
