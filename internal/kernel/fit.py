"""Fits the polynomials of package kernel and prints coefficients.go. Needs mpmath.

Each fit is weighted least squares at Chebyshev nodes, reweighted by Lawson's rule until it is nearly
minimax. Coefficients are then rounded one at a time from the lowest, and the rest fitted again, so that
the higher ones absorb the rounding.
"""

from mpmath import asin, atan, cos, erf, erfc, exp, findroot, floor, log, loggamma
from mpmath import lu_solve, matrix, mp, mpf, pi, polyval, sin, sinh, sqrt, workprec

mp.prec = 320
NODES, ROUNDS = 240, 30
LN2 = log(2)
REDUCED = (sqrt(0.5) - 1, sqrt(2) - 1)  # a significand less one
RATIO_SQUARED = (0, (3 - 2 * sqrt(2)) ** 2)


def erfinv_over_x(w):
    x = sqrt(1 - exp(-w))
    return findroot(lambda y: log(erfc(y) * (1 + x)) + w, sqrt(w) * 0.9) / x


def erfinv_tail(centre):
    return lambda u: erfinv_over_x(exp(u + centre)) / exp((u + centre) / 2)


def scaled_erfc(t):
    x = 3 * (1 + t) / (1 - t)
    return (1 + 2 * x) * exp(x * x) * erfc(x)


def odd(f):
    return lambda z: f(sqrt(z)) / sqrt(z)


def stirling(w):
    z = 1 / sqrt(w)
    return (loggamma(z) - (z - 0.5) * log(z) + z - log(2 * pi) / 2) * z


# Name, what it approximates, the function, its interval, the leading coefficients that are fixed, and the
# degrees for float32 and float64.
FITS = [
    ("expPoly", "e^r", exp, (-LN2 / 2, LN2 / 2), [1], 5, 11),
    ("exp2Poly", "2^r", lambda r: 2**r, (-0.5, 0.5), [1], 5, 11),
    ("expFinePoly", "e^r", exp, (-LN2 / 2, LN2 / 2), [1, 1], 6, 12),
    ("sinhPoly", "sinh(x)/x in x^2", odd(sinh), (0, 1), [1], 3, 7),
    ("logPoly", "log(1+f)/f", lambda f: log(1 + f) / f, REDUCED, [1], 8, None),
    ("log2Poly", "log2(1+f)/f", lambda f: log(1 + f, 2) / f, REDUCED, [], 8, None),
    ("logRatioPoly", "log((1+s)/(1-s))/s in s^2", odd(lambda s: log((1 + s) / (1 - s))), RATIO_SQUARED, [2], None, 7),
    ("logTailPoly", "(log((1+s)/(1-s)) - 2s - 2s^3/3)/s^5 in s^2",
     lambda z: (odd(lambda s: log((1 + s) / (1 - s)))(z) - 2 - 2 * z / 3) / z**2, RATIO_SQUARED, [], None, 7),
    ("sinPoly", "sin(r)/r in r^2", odd(sin), (0, 0.63), [1], 3, 6),
    ("cosPoly", "cos(r) in r^2", lambda z: cos(sqrt(z)), (0, 0.63), [1], 4, 7),
    ("sinPiPoly", "sin(pi r)/(pi r) in r^2", odd(lambda r: sin(pi * r) / pi), (0, 0.25), [1], None, 8),
    ("asinPoly", "asin(x)/x in x^2", odd(asin), (0, 0.25), [1], 5, 12),
    ("atanPoly", "atan(x)/x in x^2", odd(atan), (0, 1), [1], 8, 20),
    ("erfPoly", "erf(x)/x in x^2", odd(erf), (0, 1), [], 6, 11),
    ("erfcPoly", "(1+2x) e^(x^2) erfc(x) in (x-3)/(x+3)", scaled_erfc, (-0.72, 0.81), [], 10, 22),
    ("erfinvPoly", "erfinv(x)/x in w-2, where w is -log(1-x^2)", lambda v: erfinv_over_x(v + 2), (-2, 2), [], 8, 19),
    ("erfinvNearPoly", "erfinv(x)/(x sqrt(w)) in log(w)-2.25", erfinv_tail(2.25), (-0.87, 0.75), [], 10, 25),
    ("erfinvFarPoly", "erfinv(x)/(x sqrt(w)) in log(w)-4.75", erfinv_tail(4.75), (-1.75, 1.87), [], 9, 32),
    ("stirlingPoly", "z times the remainder of Stirling's formula for lgamma(z), in 1/z^2", stirling, (0, 0.01), [], None, 6),
    ("lgammaOnePoly", "lgamma(1+t)/t", lambda t: loggamma(1 + t) / t, (-0.125, 0.125), [], None, 13),
    ("lgammaTwoPoly", "lgamma(2+t)/t", lambda t: loggamma(2 + t) / t, (-0.125, 0.125), [], None, 10),
]

# The error of these is weighed against the last place of the result, which doubles at 1.
IN_ULPS = {"expPoly", "exp2Poly"}


def rounded(x, bits):
    with workprec(bits):
        return +x


def fit(xs, ys, units, fixed, degree, bits):
    """Returns the coefficients, lowest first, and their largest error in the given units."""
    powers = [[x**k for k in range(2 * degree + 1)] for x in xs]

    def normal_equations(weights):
        moments = [sum(w * p[k] / u**2 for w, p, u in zip(weights, powers, units)) for k in range(2 * degree + 1)]
        return moments, [sum(w * p[k] * y / u**2 for w, p, y, u in zip(weights, powers, ys, units)) for k in range(degree + 1)]

    def solve(moments, targets, known):
        free = range(len(known), degree + 1)
        rest = [targets[i] - sum(c * moments[i + j] for j, c in enumerate(known)) for i in free]
        return known + list(lu_solve(matrix([[moments[i + j] for j in free] for i in free]), rest))

    def errors(coefficients):
        return [abs((polyval(coefficients[::-1], x) - y) / u) for x, y, u in zip(xs, ys, units)]

    known, weights = [mpf(c) for c in fixed], [mpf(1)] * len(xs)
    for _ in range(ROUNDS):
        weights = [w * e for w, e in zip(weights, errors(solve(*normal_equations(weights), known)))]
        total = sum(weights)
        weights = [w / total + mpf(1e-6) for w in weights]
    equations = normal_equations(weights)
    while len(known) <= degree:
        known.append(rounded(solve(*equations, known)[len(known)], bits))
    return known, max(errors(known))


def print_rows(numbers, digits, indent):
    for i in range(0, len(numbers), 4):
        print("\t" * indent + " ".join(f"{float(x):.{digits}g}," for x in numbers[i : i + 4]))


def print_digits(name, bits, count):
    print(f"\n// {name} is 2/pi in base 2^{bits}, from the first digit after the point.")
    print(f"var {name} = [...]float64{{")
    print_rows([floor(2 / pi * 2 ** (bits * (k + 1))) % 2**bits for k in range(count)], 17, 1)
    print("}")


print("// Code generated by fit.py. DO NOT EDIT.\n\npackage kernel")
for name, meaning, f, (low, high), fixed, *degrees in FITS:
    xs = [(mpf(low) + high) / 2 + (mpf(high) - low) / 2 * cos(pi * (k + 0.5) / NODES) for k in range(NODES)]
    ys = [f(x) for x in xs]
    units = [2 ** floor(log(y, 2)) for y in ys] if name in IN_ULPS else ys
    if name == "expPoly":  # so that exp(1) is the float nearest to e
        xs, ys, units = xs + [1 - LN2], ys + [exp(1 - LN2)], units + [mpf(0.1)]
    print(f"\n// {name} is {meaning}, from {float(low):.3g} to {float(high):.3g}.\nvar {name} = polynomial{{")
    for field, degree, bits, digits in zip(("single", "double"), degrees, (24, 53), (9, 17)):
        if degree:
            coefficients, error = fit(xs, ys, units, fixed, degree, bits)
            print(f"\t{field}: []float64{{ // relative error 2^{float(log(error, 2)):.1f}")
            print_rows(coefficients, digits, 2)
            print("\t},")
    print("}")
mp.prec = 1500
print_digits("twoOverPiShort", 29, 7)
print_digits("twoOverPiLong", 53, 23)
