"""Simulated students with planted mistakes, written apart from the product's table of mistakes."""

from textwrap import dedent

FIVE = [
    "strict-threshold",
    "error-reversed",
    "bias-not-updated",
    "bias-left-out",
    "target-for-error",
]
MORE = [
    "bias-as-threshold", "bias-subtracted", "bias-per-input", "input-left-out", "bias-in-weights",
    "wrong-output-values", "last-input-dropped",
]  # fmt: skip


def trace(problem, made=(), slip=None):
    """A default trace. `slip` is a field's name and what to do to its value."""
    P, T = [[int(x) for x in p] for p in problem["inputs"]], [int(t) for t in problem["targets"]]
    (w1, w2), b, answers = map(int, problem["W"]), int(problem["b"]), {}

    def put(name, value):
        answers[name] = slip[1](value) if slip and slip[0] == name else value
        return answers[name]

    for k in range(1, problem["steps"] + 1):
        (x, y), t = P[(k - 1) % len(P)], T[(k - 1) % len(P)]
        offset = 0 if "bias-left-out" in made else -b if "bias-as-threshold" in made else b
        n = put(f"n{k}", w1 * x + (0 if "last-input-dropped" in made else w2 * y) + offset)
        on = n > 0 if "strict-threshold" in made else n >= 0
        a = put(f"a{k}", 1 if on else -1 if "wrong-output-values" in made else 0)
        e = put(f"e{k}", a - t if "error-reversed" in made else t - a)
        d = (t if e else 0) if "target-for-error" in made else e
        dx, dy = (1, 1) if "input-left-out" in made else (x, y)
        extra = d if "bias-in-weights" in made else 0
        w1, w2 = put(f"W{k}", [w1 + d * dx + extra, w2 + d * dy + extra])
        times = {"bias-not-updated": 0, "bias-subtracted": -1, "bias-per-input": 2}
        b = put(f"b{k}", b + d * next((times[m] for m in made if m in times), 1))
    return answers


def random_slip(problem, rng):
    name, by = rng.choice(list(problem.fields)), rng.choice([-3, -2, -1, 1, 2, 3])
    if name[0] == "a":
        return name, lambda a: 1 - a
    if name[0] == "W":
        j = rng.randrange(2)
        return name, lambda W: [w + by * (i == j) for i, w in enumerate(W)]
    return name, lambda x: x + by


STYLES = {
    "numpy": """
        import numpy as np
        def hardlim(n):
            return (np.asarray(n) {ge} 0).astype(int)
        def sim(W, b, P):
            return hardlim(P @ W.T {plus} b)
        def learnp(W, b, p, t):
            a = hardlim(W @ p {plus} b)
            e = {error}
            return W + np.outer(e, {p}), b + {times} * e
        def train(W, b, P, T, max_epochs):
            for epoch in range(max_epochs):
                wrong = 0
                for p, t in zip(P, T):
                    wrong += np.any(hardlim(W @ p {plus} b) != t)
                    W, b = learnp(W, b, p, t)
                if {stop}:
                    return W, b, epoch + {counted}
            return W, b, max_epochs
        """,
    "loops": """
        import numpy as np
        def fire(n):
            return 1 if n {ge} 0 else 0
        def hardlim(n):
            return np.vectorize(fire)(n)
        def out(w, bias, p):
            return fire(sum(x * y for x, y in zip(w, p)) {plus} bias)
        def sim(W, b, P):
            return [[out(W[i], b[i], p) for i in range(len(W))] for p in P]
        def learnp(W, b, p, targets):
            for i in range(len(W)):
                a, t = out(W[i], b[i], p), targets[i]
                e = {error}
                for j in range(len(p)):
                    W[i][j] += e * ({p})[j]
                b[i] += {times} * e
            return [W.tolist(), list(b)]
        def train(W, b, P, T, max_epochs):
            epoch = 0
            while epoch < max_epochs:
                wrong = 0
                for q in range(len(P)):
                    wrong += sim(W, b, [P[q]])[0] != list(T[q])
                    learnp(W, b, P[q], T[q])
                if {stop}:
                    return W, b, epoch + {counted}
                epoch += 1
            return W, b, epoch
        """,
    "columns": """
        from numpy import matrix, array, where
        hardlim = lambda n: array(n) {ge} 0
        def sim(W, b, P):
            return hardlim(matrix(W) * matrix(P).T {plus} b.reshape(-1, 1)).T
        def learnp(W, b, p, t):
            p, t, b = p.reshape(-1, 1), t.reshape(-1, 1), b.reshape(-1, 1)
            a = where(hardlim(W.dot(p) {plus} b), 1, 0)
            e = {error}
            print("error", e)
            return W + e.dot(({p}).T), b + {times} * e
        def train(W, b, P, T, max_epochs):
            for epoch in range(max_epochs):
                wrong = 0
                for p, t in zip(P, T):
                    wrong += (sim(W, b, p[None]) != t).sum()
                    W, b = learnp(W, b, p, t)
                if {stop}:
                    return W, b, epoch + {counted}
            return W, b, max_epochs
        """,
}
RIGHT = {
    "ge": ">=", "plus": "+", "error": "t - a", "p": "p", "times": 1, "stop": "wrong == 0",
    "counted": 1,
}  # fmt: skip
BUGS = {
    "strict-threshold": {"ge": ">"},
    "error-reversed": {"error": "a - t"},
    "bias-not-updated": {"times": 0},
    "bias-left-out": {"plus": "+ 0 *"},
    "target-for-error": {"error": "t * (a != t)"},
    "bias-as-threshold": {"plus": "-"},
    "bias-subtracted": {"times": -1},
    "bias-per-input": {"times": "len(p)"},
    "input-left-out": {"p": "p * 0 + 1"},
    "bias-in-weights": {"p": "p + 1"},
    "never-stops-early": {"stop": "False"},
    "one-pass-only": {"stop": "True"},
    "clean-pass-not-counted": {"counted": 0},
}


def code(style, *bugs):
    parts = RIGHT | {part: text for bug in bugs for part, text in BUGS[bug].items()}
    return dedent(STYLES[style]).format(**parts)
