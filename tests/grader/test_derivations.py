"""Steps of a derivation, as students type them. numpy says which are right."""

from random import Random

import numpy as np
import pytest
from marks import mark
from posed_questions import question
from sweeps import sized

from perceptutor.grader.answers.written import mark_written
from perceptutor.grader.reading.fields import read_fields
from perceptutor.grader.verdict import Mark
from perceptutor.problems.engine.posing import BadSetting
from perceptutor.solutions.formulas import Unworkable
from perceptutor.templates.documents.shown_steps import of_matrices
from perceptutor.templates.documents.worked.printing import symbol

LAYER = {"W": "m n", "x": "n", "t": "m"}
BATCH = {"X": "N d", "w": "d", "t": "N", "lam": ""}
BACK = {"W": "m n", "delta": "m", "z": "n", "x": "k"}
TWO_LAYERS = {"W1": "m n", "x": "n", "b1": "m", "W2": "K m", "b2": "K"}
SQUARE = {"A": "n n", "B": "n n", "x": "n", "y": "n"}

# Each is a part, then answers that are right, that are wrong, and that a person has to read.
STEPS = {
    "outer product": (
        {"variables": LAYER, "answer": "outer(W @ x - t, x)"},
        r"""(Wx - t) x^T ; (Wx − t)xᵀ ; (W@x - t) @ x.T ; np.outer(W@x - t, x) ; (W*x - t)*x'
        (W*x-t)*x^T ; Wxx^T - tx^T ; W x x^T - t x^T ; -(t - Wx)x^T ; (Wx-t)xT ; (Wx-t)x^t
        \left(W\mathbf{x}-\mathbf{t}\right)\mathbf{x}^\top ; (Wx-t)x^{T} ; (Wx - t)x^{\top}
        $(Wx-t)\,x^\mathsf{T}$ ; (Wx - t) \cdot x^T ; (Wx-t)·x^T ; (Wx - t) ⊗ x ; [Wx - t] x^T
        dL/dW = (Wx - t)x^T ; ∂L/∂W = (Wx - t)x^T ; (x(Wx - t)^T)^T ; (W.dot(x) - t).dot(x.T)
        np.dot(np.dot(W, x) - t, x.T) ; (W@x - t)[:, None] * x[None, :] ; (W @ x - t) * x.T
        (W@x - t).reshape(-1, 1) @ x.reshape(1, -1) ; torch.outer(W @ x - t, x) ; (Wx-t)x′
        (Wx - t) transpose(x) ; 0.5*2*(Wx - t)x^T ; \frac{1}{2} 2 (Wx - t)x^T ; (Wx-t) × x^T
        np.matmul(W @ x - t, np.transpose(x)) ; (W@x-t)@x.t() ; (wx - t)x^T ; (Wx-t)x^(T)""",
        r"""x^T(Wx - t) ; x(Wx - t)^T ; (Wx - t)x ; (t - Wx)x^T ; 2(Wx - t)x^T ; (Wx - t)^T x ; 0
        np.outer(x, W@x - t) ; x.T @ (W@x - t) ; x^T * (Wx - t) ; (xW - t)x^T ; Wx - t ; W^T(Wx - t)
        (W@x - t) @ x ; (Wx - t)*x ; Wx - tx^T ; (Wx + t)x^T ; x^T x W - t x^T
        1.001(Wx - t)x^T""",
        r"""(W_ij x_j - t_i) x_j ; (y - t)x^T ; e x^T ; error times input ; (Wx - t x^T
        \sum_j (W_{ij}x_j - t_i)x_j ; [[1, 2], [3, 4]] ; (Wx - t) \cdot""",
    ),
    "ridge": (
        {"variables": BATCH, "answer": "X.T @ (X @ w - t)/N + lam*w"},
        r"""(1/N) X^T(Xw - t) + λw ; 1/N X^T (Xw - t) + lam w ; \frac{1}{N}X^\top(Xw-t)+\lambda w
        (X^TXw - X^Tt)/N + lambda*w ; (X^T X/N + λI)w - X^T t/N ; X'*(X*w - t)/N + lam*w
        X.T.dot(X.dot(w) - t) / N + lam * w ; (X@w - t) @ X / N + lam*w ; X^T(Xw-t) * 1/N + wλ
        (X.T @ X / N + lam * np.eye(d)) @ w - X.T @ t / N""",
        r"""X^T(Xw - t) + λw ; X^T(Xw - t)/d + λw ; (Xw - t)X^T/N + λw ; X^T(Xw - t)/N + λ
        X(Xw - t)/N + λw ; (X^T(Xw - t) + λw)/N ; (Xw - t)X/N + λw""",
        "(Xw - t)^T X/N + λw^T ; X^T(Xw - t)/n_samples + λw",
    ),
    "normal equations": (
        {"variables": BATCH, "answer": "inv(X.T @ X + lam*eye(d)) @ X.T @ t"},
        r"""(X^T X + λI)^-1 X^T t ; (X^TX + \lambda I)^{-1}X^Tt ; (XᵀX + λI)⁻¹Xᵀt
        np.linalg.inv(X.T @ X + lam*np.eye(d)) @ X.T @ t ; inv(X'*X + lam*I)*X'*t
        np.linalg.solve(X.T@X + lam*I, X.T@t) ; X^T (X X^T + λI_N)^(-1) t""",
        """(X^T X)^-1 X^T t ; X^T t (X^T X + λI)^-1 ; (X^T X + λ)^-1 X^T t ; X^T t/(X^T X + λI)
        (X X^T + λI)^-1 X^T t""",
        "",
    ),
    "a layer backwards": (
        {"variables": BACK, "functions": ["g"], "answer": "(W.T @ delta) * g'(z)"},
        r"""(W^T δ) ⊙ g'(z) ; g'(z) ⊙ W^T δ ; W^T delta .* g'(z) ; g'(z) \odot (W^\top \delta)
        (W.T @ delta) * g_prime(z) ; diag(g'(z)) W^T δ ; W^T * δ * g'(z) ; (W^Tδ) ∘ g′(z)
        (W'*delta).*g'(z) ; np.multiply(W.T @ delta, gprime(z)) ; g^{\prime}(z) \circ (W^T\delta)
        \operatorname{diag}(g'(z)) W^T \delta ; (delta @ W) * g'(z) ; g'(z) * (W^T δ)""",
        """(W^T δ) ⊙ g(z) ; (W δ) ⊙ g'(z) ; (δ W^T) ⊙ g'(z) ; W^T δ ; g'(z)^T W^T δ
        (W^T δ) ⊙ g''(z) ; g'(W^T δ) ; (W^T δ) ⊙ g(z) ⊙ (1 - g(z)) ; (W^T δ) ⊙ σ'(z)
        (W.T @ delta) @ g'(z) ; W^T (δ ⊙ g'(z))""",
        "W^T δ g'(z) ; g'(z)(W^T δ) ; (W^T δ) ⊙ g' ; (W^T δ) ⊙ f'(z) ; (W^T δ) ⊙ g(z)'",
    ),
    "quadratic form": (
        {"variables": SQUARE, "answer": "(A + A.T) @ x"},
        "(A + A^T)x ; Ax + A^Tx ; A*x + A'*x ; x @ A + A @ x",
        "2Ax ; x(A + A^T) ; A + A^T ; (A + A^T)y ; (A + A^T) ⊙ x",
        "x^T(A + A^T)",
    ),
    "order of square factors": (
        {"variables": SQUARE, "answer": "A @ B"},
        "AB ; A*B ; (B^T A^T)^T ; A.dot(B)",
        "BA ; B*A ; A ⊙ B ; A .* B ; A^T B ; B @ A ; np.multiply(A, B)",
        "",
    ),
    "a left division": (
        {"variables": SQUARE, "answer": "solve(A, x)"},
        "inv(A)*x ; A^-1 x ; Inv(A) x",
        "A x ; A.^-1 x",
        r"A\x ; A \ x ; A \ (x) ; A\ x ; (A) \ (x) ; A' \ x ; -A \ -x",
    ),
    "a backslash that may be a space": (
        {"variables": SQUARE, "answer": "A @ x"},
        r"A\,x ; A\ \cdot\ x ; q\ =\ Ax",
        r"Ax\ +\ y",
        r"A\x ; A \ x ; A \ (x)",
    ),
    "a matrix power": (
        {"variables": SQUARE, "answer": "A @ A @ x"},
        "A^2 x ; (A^2)*x ; A²x",
        "A.^2 x ; (A.^2)*x ; A .^ 2 * x ; square(A) x ; power(A, 2)*x",
        "A**2 @ x",
    ),
    "an inverse": (
        {"variables": SQUARE, "answer": "inv(A)"},
        "A^-1 ; A^(-1) ; A^{-1}",
        "A.^-1 ; A.^(-1) ; np.power(A, -1)",
        "",
    ),
    "a power of each entry": (
        {"variables": SQUARE, "answer": "square(A) @ x"},
        "A.^2 x ; (A.^2)*x ; (A .* A) x ; A**2 @ x",
        "A A x ; A.^3 x",
        "",
    ),
    "the identity by another name": (
        {"variables": {"u": "n", "d": "n"}, "answer": "eye(n) - outer(u, u)/dot(u, u)"},
        "I - u u^T/(u^T u) ; I_n - u u^T/(u^T u)",
        "I*d - u u^T/(u^T u) ; I*n - u u^T/(u^T u)",
        r"Id - u u^T/(u^T u) ; \mathrm{Id} - u u^T/(u^T u) ; In - u u^T/(u^T u)",
    ),
    "the identity where d is a size": (
        {"variables": {"u": "d"}, "answer": "eye(d) - outer(u, u)/dot(u, u)"},
        "I_d - u u^T/(u^T u)",
        "d I - u u^T/(u^T u)",
        "Id - u u^T/(u^T u) ; Id(d) - u u^T/(u^T u)",
    ),
    "inner product": (
        {"variables": SQUARE, "answer": "dot(x - y, x - y)"},
        r"""(x - y)^T(x - y) ; ||x - y||^2 ; ‖x − y‖² ; \|x-y\|_2^2 ; np.sum((x - y)**2)
        (x - y)·(x - y) ; x^Tx - 2x^Ty + y^Ty ; np.linalg.norm(x - y)**2 ; ((x-y)**2).sum()
        tr((x - y)(x - y)^T) ; (x-y) @ (x-y) ; |x - y|^2""",
        "(x - y)(x - y)^T ; ||x - y|| ; (x-y) @ (x-y).T + 1 ; x^Tx - y^Ty ; (x - y) ⊙ (x - y)",
        "(x - y)*(x - y) ; (x-y) @ (x-y).T ; <x - y, x - y>",
    ),
    "softmax": (
        {"variables": {"p": "n"}, "answer": "diag(p) - outer(p, p)"},
        "diag(p) - pp^T ; np.diag(p) - np.outer(p, p) ; diag(p) - p*p' ; -p p^T + diag(p)",
        "diag(p) - p^Tp ; p(1 - p) ; diag(p ⊙ (1 - p)) ; I - pp^T ; p(1 - p)^T",
        "p_i(δ_ij - p_j) ; diag(p)(I - 1p^T)",
    ),
    "targets called T": (
        {
            "variables": {"X": "N d", "W": "d k", "b": "k", "T": "N k"},
            "answer": "X.T @ (X @ W + b - T)",
        },
        "X^T(XW + b - T) ; X^TXW - X^T(T - b^T) ; X.T @ (X @ W + b - T) ; X'(XW + b' - T)",
        "X^T(XW - T) ; (XW + b - T)^T X ; (XW + b - T)X^T",
        "X^T(XW + 1b^T - T) ; dT/dW",
    ),
    "a quotient": (
        {"variables": SQUARE, "answer": "A @ x / y"},
        "(Ax)/y ; Ax ./ y ; (1/y) ⊙ Ax ; inv(diag(y)) A x",
        "A(x/y) ; y/(Ax)",
        "",
    ),
    "along an axis of a square matrix": (
        {"variables": SQUARE, "answer": "A - mean(A, axis=1, keepdims=true)"},
        "A - A.sum(1)[:, None]/n ; A - np.mean(A, axis=1, keepdims=True)",
        "A - A.mean(axis=0, keepdims=True) + 1 ; A^T - A.mean(axis=1, keepdims=True)",
        "A - max(A, axis=0)",
    ),
    "through a relu": (
        {"variables": BACK, "answer": "(W.T @ delta)*(z > 0)"},
        "W^Tδ ⊙ relu'(z) ; (W.T @ delta) * (z > 0) * 1 ; np.where(z > 0, W.T @ delta, 0)"
        r" ; (W^T δ) .* [z > 0] ; W^T\delta \odot \mathbb{1}_{z > 0} ; (W^T δ) ⊙ 1(z > 0)",
        "W^Tδ ⊙ relu(z) ; W^Tδ ; W^Tδ ⊙ (z < 0) ; relu(W^Tδ)",
        "(W^T δ) ⊙ I(z > 0) ; (W^T δ) ⊙ H(z)",
    ),
    "a bias in a batch": (
        {"variables": {"D": "N m"}, "answer": "sum(D, axis=0)"},
        "np.sum(D, axis=0) ; D.sum(0) ; D.sum(dim=0) ; N*mean(D, axis=0)",
        "D ; mean(D, axis=0)",
        "D^T 1 ; 1^T D ; sum(D)",
    ),
    "a positive part": (
        {"variables": TWO_LAYERS, "answer": "W2 @ relu(W1 @ x + b1) + b2"},
        r"""W2(W1x+b1)^+ + b2 ; W^{(2)}(W^{(1)} x + b^{(1)})^+ + b^{(2)} ; W2(W1x+b1)^++b2
        b2 + W2(W1x+b1)^{+} ; W2[W1x+b1]_+ + b2 ; W2(W1x+b1)⁺ + b2
        W2\left(W1x+b1\right)_{+}+b2""",
        "W2(W1x+b1)^+ - b2 ; W2(W1x+b1) + b2 ; W2(W1x)^+ + b2 ; W2(W1x+b1) + -b2",
        "W2 (W1x+b1)+ + b2 ; W2(W1x+b1)++b2 ; W2(W1x+b1)₊ + b2 ; W2(W1x+b1)^- + b2",
    ),
    "a positive part of a number": (
        {"variables": ["v", "z", "b"], "answer": "v*relu(z) - b"},
        "v(z)^+ - b ; (z)^+ v - b ; v[z]_+ - b ; v(z)^{+}-b ; v max(z, 0) + -b",
        "v(z)^+ + b ; v z^+2 - b ; v e^+z - b ; v z^-b ; v z+-b",
        "v z^+ - b ; v(z)+ - b ; v z+ - b ; v(z)+-b ; z^+v - b ; (z)^+v - b ; v(-z)^- - b",
    ),
    "a pseudo-inverse": (
        {"variables": BATCH, "answer": "pinv(X.T @ X) @ X.T @ t"},
        "(X^T X)^+ X^T t",
        "(X^T X)^+ w",
        "X^+ t",
    ),
    "a squared length": (
        {"variables": {"y_hat": "K", "y": "K"}, "answer": "norm(y_hat - y)^2"},
        r"""\|y_hat-y\|^2_2 ; \|\hat y-y\|^{2}_{2} ; ‖ŷ − y‖²₂ ; norm(y_hat - y, 2)^2
        np.linalg.norm(y_hat - y, 2)**2 ; np.linalg.norm(y_hat - y, ord=2)**2 ; ||2y-2ŷ||^2/4""",
        "norm(y_hat - y, 2) ; 2||y_hat-y|| ; ||y_hat-y||_2 ; ||y_hat-y||*2",
        "||y_hat-y||2 ; ∥ŷ − y∥22 ; ||y_hat-y|| 2 ; |y_hat-y|2 ; norm(y_hat - y, 1)^2",
    ),
    "the length of a matrix": (
        {"variables": SQUARE, "answer": "norm(A)"},
        "||A||_F",
        "2 norm(A, 2)",
        "norm(A, 2)",
    ),
    "the transpose of a numbered matrix": (
        {"variables": TWO_LAYERS, "answer": "W2.T @ b2"},
        r"""W^{(2)T} b2 ; W^{(2)\top} b^{(2)} ; W^{(2)\intercal}b_2 ; W^T_2 b_2 ; W^{\top}_{2}b_2
        W^{(2)^T} b2 ; W^{(2)\,\top} b2 ; Wᵀ₂b₂""",
        "W^{(1)T} b1 ; W^T_1 b_1 ; b^T_2 W^T_2",
        "W^T_3 b2",
    ),
    "an unnamed function": (
        {"variables": ["w", "x", "t"], "functions": ["g"], "answer": "diff((g(w*x) - t)^2, w)"},
        r"""2(g(wx) - t) g'(wx) x ; 2*x*(g(w*x)-t)*g'(w*x) ; 2xg′(wx)(g(wx) − t)
        2(g(wx)-t)g^\prime(wx)x ; -2x(t - g(xw)) g_prime(xw) ; 2 x g(wx) g’(wx) - 2 t x g’(wx)
        2\left(g(wx)-t\right)g'\left(wx\right)x ; dL/dw = 2[g(wx) - t]·g'(wx)·x""",
        """2(g(wx) - t) x ; 2(g(wx) - t) g'(x) x ; 2(g(wx) - t) g'(wx) ; (g(wx) - t) g'(wx) x
        2(g(wx) - t) g(wx)(1 - g(wx)) x ; 2(g(wx) - t) g''(wx) x ; 2(|g(wx)| - t) g'(wx) x
        2(σ(wx) - t) σ'(wx) x ; 2(g(wx) - t) g'(wx) w ; 2(g(wx) - t) g'(w) x ; g'(wx)""",
        """2(g(wx) - t) g' x ; 2(g - t) g'(wx) x ; 2(g(wx) - t) dg/dw ; 2(g(wx) - t) g(wx)' x
        2(g(z) - t) g'(z) x ; 2(y - t) g'(wx) x ; 2(g(wx) - t) f'(wx) x ; 2(g(wx)-t) g^(1)(wx) x""",
    ),
    "two functions, and a logarithm of one": (
        {"variables": ["z"], "functions": ["f", "g"], "answer": "diff(log(f(g(z))), z)"},
        "f'(g(z)) g'(z)/f(g(z)) ; (1/f(g(z))) * f'(g(z)) * g'(z)",
        "g'(f(z)) f'(z)/g(f(z)) ; f'(g(z))/f(g(z)) ; f'(z) g'(z)/f(g(z))",
        "",
    ),
    "only a slope": (
        {"variables": ["z"], "functions": ["phi"], "answer": "diff(phi(z), z, z)"},
        r"phi''(z) ; φ''(z) ; \phi^{\prime\prime}(z)",
        "phi'(z) ; phi'(z)^2 ; -phi(z)",
        "",
    ),
}


def marks_of(problem, **texts):
    return [cell.mark for cell in mark(problem, texts).cells]


@pytest.mark.parametrize("step", STEPS)
def test_what_students_type(step):
    part, *groups = STEPS[step]
    problem = question({"q": part})
    assert marks_of(problem, q=str(problem.key.answers["q"]) + " ") == [Mark.RIGHT]
    wrongly = {}
    for texts, due in zip(groups, (Mark.RIGHT, Mark.WRONG, Mark.UNREADABLE), strict=True):
        for text in filter(None, map(str.strip, texts.replace("\n", " ; ").split(" ; "))):
            if (found := marks_of(problem, q=text)) != [due]:
                wrongly[text] = found[0].name
    assert wrongly == {}


# Formulas are grown at random from these, each as numpy with columns, on paper, and in MATLAB.
LEAVES = {"W": (4, 3), "A": (3, 3), "B": (3, 3), "x": (3, 1), "v": (3, 1), "u": (4, 1)}
SHAPES = {"W": "m n", "A": "n n", "B": "n n", "x": "n", "v": "n", "u": "m"}
FORMS = [
    ("({} @ {})", "({} {})", "({}*{})"),
    ("({} @ {})", "({}{})", "({} * {})"),
    ("({} * {})", "({} ⊙ {})", "({}.*{})"),
    ("({} - {})", "({} − {})", "({}-{})"),
    ("({}).T", "({})^T", "({})'"),
    ("np.tanh({})", r"\tanh({})", "tanh({})"),
]
VALUES = {
    name: np.random.default_rng(i).normal(size=s) for i, (name, s) in enumerate(LEAVES.items())
}


def value_of(code):
    return eval(code, {"np": np}, VALUES)


def grown(rng, depth):
    if not depth:
        return (rng.choice([*LEAVES]),) * 3
    while True:
        form, one, other = (
            rng.choice(FORMS),
            grown(rng, depth - 1),
            grown(rng, rng.randrange(depth)),
        )
        left, right = value_of(one[0]).shape, value_of(other[0]).shape
        fits = left[1] == right[0] if "@" in form[0] else left == right or form[0].count("{") == 1
        if fits and ("-" not in form[0] or one != other):
            return tuple(f.format(a, b) for f, a, b in zip(form, one, other, strict=True))


@pytest.mark.parametrize("seed", range(sized(2, 30)))
def test_random_formulas_are_right_just_when_numpy_says_so(seed):
    rng = Random(seed)
    formulas = [grown(rng, 2) for _ in range(25)]
    for key, *_ in formulas[:4]:
        # A 1×1 matrix is a number to us, so the key says outright that its vectors are columns.
        problem = question({"q": {"variables": SHAPES, "answer": f"({key}) * (x.T @ x)/(x.T @ x)"}})
        for code, *typed in formulas:
            ours, theirs = value_of(key), value_of(code)
            is_equal = ours.shape == theirs.shape and np.allclose(ours, theirs)
            for text in typed:
                assert (marks_of(problem, q=text) == [Mark.RIGHT]) == is_equal, (key, text)


BACKWARDS = {
    "ybar": {"variables": ["y", "t"], "answer": "2*(y - t)"},
    "hbar": {"variables": ["v"], "answer": "ybar*v"},
    "wbar": {"variables": ["z", "x"], "functions": ["g"], "answer": "hbar*g'(z)*x"},
}
IN_LAYERS = {
    "ybar": {"variables": {"y": "m", "t": "m"}, "answer": "2*(y - t)"},
    "hbar": {"variables": {"V": "m n"}, "answer": "V.T @ ybar"},
    "wbar": {"variables": {"z": "n", "x": "k"}, "functions": "g", "answer": "outer(hbar*g'(z), x)"},
}
RIGHT, WRONG, CARRIED, BLANK = Mark.RIGHT, Mark.WRONG, Mark.CARRIED, Mark.BLANK


@pytest.mark.parametrize(
    ("parts", "texts", "due"),
    [
        (BACKWARDS, ("2(y - t)", "ybar * v", "h̄ g'(z) x"), [RIGHT] * 3),
        (BACKWARDS, ("2(y - t)", r"\bar{y} v", "2(y - t) v g'(z) x"), [RIGHT] * 3),
        (BACKWARDS, ("y - t", "ybar v", "hbar g'(z) x"), [WRONG, RIGHT, RIGHT]),
        (BACKWARDS, ("y - t", "(y - t)v", "(y - t) v g'(z) x"), [WRONG, CARRIED, CARRIED]),
        (BACKWARDS, ("2(y - t)", "ybar", "ybar g'(z) x"), [RIGHT, WRONG, CARRIED]),
        (BACKWARDS, ("", "ybar v", "ybar g'(z) x"), [BLANK, RIGHT, WRONG]),
        (IN_LAYERS, ("2(y - t)", "V^T ybar", "(hbar ⊙ g'(z)) x^T"), [RIGHT] * 3),
        (IN_LAYERS, ("2y - 2t", "2V^T(y - t)", "hbar ⊙ g'(z) x^T"), [RIGHT] * 3),
        (IN_LAYERS, ("y - t", "V.T @ ybar", "(V^T(y-t) ⊙ g'(z)) x^T"), [WRONG, RIGHT, CARRIED]),
        (IN_LAYERS, ("y t^T t", "ybar V", "x (hbar ⊙ g'(z))^T"), [WRONG] * 3),
        (IN_LAYERS, ("y t^T", "V^T ybar", "np.outer(hbar*g'(z), x)"), [WRONG, RIGHT, RIGHT]),
    ],
)
def test_earlier_parts_by_name(parts, texts, due):
    assert marks_of(question(parts), **dict(zip(parts, texts, strict=True))) == due


def test_a_parts_name_takes_no_meaning_away():
    parts = {"e": "y - t", "dL": "2*e", "dy": "exp(y)*dL"}
    problem = question({n: {"variables": ["y", "t"], "answer": f} for n, f in parts.items()})
    assert marks_of(problem, e="y - t", dL="2e", dy="2(y - t)e^y") == [RIGHT] * 3
    assert marks_of(problem, dL="2(y - t) = dL/dy", dy="dL/dy e^y")[1:] == [RIGHT, Mark.UNREADABLE]


def test_drawn_numbers_and_helpers_are_written_out_in_a_key():
    part = {"variables": LAYER, "answer": "k*outer(miss(W @ x), x)"}
    problem = question({"q": part}, draw={"k": "pick(-3/2)"}, let={"miss(y)": "y - t"})
    assert problem.key.answers["q"] == "-3 / 2 * outer(W @ x - t, x)"
    assert marks_of(problem, q="1.5(t - Wx)x^T") == [RIGHT]


def test_feedback_tells_shapes_and_names_the_authors_mistakes():
    mistakes = [{"name": "swapped", "answer": "outer(x, W @ x - t)", "say": "Swapped."}]
    problem = question({"q": STEPS["outer product"][0] | {"mistakes": mistakes}})
    verdict = mark(problem, {"q": "x(Wx - t)^T"})
    assert [mistake.name for mistake in verdict.mistakes] == ["swapped"]
    assert verdict.notes[0].text == "Your q is n×m, but it should be m×n."
    assert "do not fit together" in mark(problem, {"q": "x^T(Wx - t)"}).notes[0].text


@pytest.mark.parametrize("step", ["an unnamed function", "a layer backwards"])
def test_what_is_too_large_to_compare_goes_to_a_person(step):
    text = "g(" * 20 + "x" + ")" * 20
    assert marks_of(question({"q": STEPS[step][0]}), q=text) == [Mark.UNREADABLE]


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


UNIT = {"z": "w*x + b", "y": "sigmoid(z)", "L": "(y - t)^2/2"}
UNIT |= {f"d{name}": f"diff(L, {name})" for name in "yzw"}


@pytest.mark.parametrize("from_output", [False, True])
@pytest.mark.parametrize("slipped", UNIT)
def test_one_slip_costs_one_part_through_diff(slipped, from_output):
    w, x, b, t, written = 0.5, 3, -0.25, 2, {}

    def put(name, value):
        written[name] = round(value - 0.137 * (name == slipped), 4)
        return written[name]

    z = put("z", w * x + b)
    y = put("y", sigmoid(z))
    put("L", (y - t) ** 2 / 2)
    slope = y * (1 - y) if from_output else sigmoid(z) * (1 - sigmoid(z))
    put("dw", put("dz", put("dy", y - t) * slope) * x)
    problem = question(UNIT, draw={"w": "1/2", "x": "3", "b": "-1/4", "t": "2"})
    texts = {name: str(value) for name, value in written.items()}
    assert mark(problem, texts).credit == pytest.approx(5 / 6)
    if slipped != "dw":
        assert marks_of(problem, **texts | {"dw": str(written["dw"] + 0.05)})[-1] is WRONG


@pytest.mark.parametrize(
    ("output", "k", "c"),
    [
        ("tanh(z)", 1, 0),
        ("2*tanh(z)", 2, 0),
        ("tanh(z)*1.7159", 1.7159, 0),
        ("k*tanh(z)", 3, 0),
        ("tanh(z) + 1", 1, 1),
        ("(1 - tanh(z))/2", -0.5, 0.5),
        ("-k*tanh(z) - x", -3, -2),
    ],
)
def test_a_slip_inside_a_scaled_output_costs_once(output, k, c):
    parts = {"o": output, "dw": "diff(L, w)", "db": "diff(L, b)"}
    let = {"z": "w*x - b", "L": "(o - 2)^2/2"}
    problem = question(parts, draw={"w": "3/10", "x": "2", "b": "1/4", "k": "3"}, let=let)
    y = np.tanh(0.3 * 2 + 0.25)
    dz = (k * y + c - 2) * k * (1 - y**2)
    texts = {"o": f"{k * y + c:.4f}", "dw": f"{2 * dz:.4f}", "db": f"{-dz:.4f}"}
    assert marks_of(problem, **texts) == [WRONG, CARRIED, CARRIED]
    assert marks_of(problem, **texts | {"db": f"{dz:.4f}"}) == [WRONG, CARRIED, WRONG]


def test_a_slip_in_scores_is_followed_through_softmax_to_a_matrix():
    W, x, t = np.array([[1, 0], [0, 1], [1, -1]]), np.array([2, 1]), np.array([0, 1, 0])
    parts = {"z": "W @ x", "p": "softmax(z)", "dW": "diff(L, W)"}
    given = {name: str(value.tolist()) for name, value in {"W": W, "x": x, "t": t}.items()}
    problem = question(parts, draw=given, let={"L": "cross_entropy(p, t)"})
    z = W @ x + [0, 0, 2]
    p = np.exp(z) / np.exp(z).sum()
    typed = {"z": z, "p": p, "dW": np.outer(p - t, x)}
    texts = {name: str(value.round(4).tolist()) for name, value in typed.items()}
    assert marks_of(problem, **texts) == [WRONG, CARRIED, CARRIED]


@pytest.mark.parametrize("loss", ["L", "(y - t)^2/2"])
def test_a_wrong_gradient_is_passed_back_whether_or_not_the_loss_has_a_name(loss):
    parts = {"z": "w*x", "y": "z^2"} | {f"d{name}": f"diff({loss}, {name})" for name in "yzw"}
    problem = question(parts, draw={"w": "2", "x": "3", "t": "5"}, let={"L": "(y - t)^2/2"})
    for gradients, due in (
        ((31, 31 * 12, 31 * 12 * 3), [RIGHT, RIGHT, RIGHT]),
        ((31, 31, 31 * 3), [RIGHT, WRONG, CARRIED]),
        ((31, 31, 31 * 2), [RIGHT, WRONG, WRONG]),
        ((41, 41 * 12, 41 * 12 * 3), [WRONG, CARRIED, CARRIED]),
        ((41, 41 * 6, 41 * 6 * 3), [WRONG, WRONG, CARRIED]),
    ):
        verdict = mark(problem, dict(zip(parts, map(str, (6, 36, *gradients)), strict=True)))
        assert [cell.mark for cell in verdict.cells[2:]] == due
        assert verdict.credit == pytest.approx(1 - due.count(WRONG) / 5)


@pytest.mark.parametrize("key", ["(A.T @ x) * y", "(A * B) @ x", "(A @ x) / y", "A @ B @ x"])
def test_a_key_has_brackets_where_two_sorts_of_product_meet(key):
    assert question({"q": {"variables": SQUARE, "answer": key}}).key.answers["q"] == key


@pytest.mark.parametrize(
    ("name", "shown"),
    [("y_hat", r"\hat{y}"), ("h_tilde2", r"\tilde{h}_{2}"), ("m_hat_t", r"\hat{m}_{t}")],
)
def test_a_solution_puts_an_accent_on_its_letter(name, shown):
    problem = question({"q": {"variables": {name: "n"}, "answer": f"-{name}"}})
    assert of_matrices("q", problem.key.answers["q"]) == f"q = -{shown}"
    assert symbol(name).startswith(("hat(y)", "tilde(h)_2", "hat(m)_t"))  # with no matrices


@pytest.mark.parametrize(
    ("words", "mistake", "text", "due"),
    [
        ("vanishing gradient", "exploding gradients", r"$\text{vanishing gradient}$", RIGHT),
        ("vanishing gradient", "exploding gradients", r"\mathrm{Vanishing\ gradients}", RIGHT),
        ("vanishing gradient", "exploding gradients", "an exploding gradient", WRONG),
        ("biases", "weight", "bias", RIGHT),
        ("biases", "weight", "weights", WRONG),
        ("matrix", "vector", "matrices", RIGHT),
        ("weights", "weight", "weight", WRONG),
        ("a", "b", "as", Mark.UNREADABLE),
    ],
)
def test_words_may_be_plural_or_in_latex(words, mistake, text, due):
    wrong = [{"name": "other", "answer": mistake, "say": "No."}]
    assert marks_of(question({"q": {"words": [words], "mistakes": wrong}}), q=text) == [due]


def test_a_guessed_gradient_carries_nothing():
    parts = {"dz": "diff(L, z)", "dw": "diff(L, w)"}
    problem = question(parts, draw={"w": "1/2", "x": "3"}, let={"z": "w*x", "L": "sigmoid(z)^2"})
    assert mark(problem, {"dz": "0", "dw": "0"}).credit == 0


def test_words_are_right_or_a_named_mistake_or_go_to_a_person():
    wrong = [{"name": "opposite", "answer": "exploding gradient", "say": "It shrinks."}]
    problem = question({"q": {"words": ["vanishing gradient", "skip", "same"], "mistakes": wrong}})
    for text in ("Vanishing  Gradient", "the vanishing-gradient.", '"vanishinggradient"', "skip"):
        assert marks_of(problem, q=text) == [RIGHT]
    for text in ("gradients vanish", "not a vanishing gradient", "vanishing", "3"):
        assert marks_of(problem, q=text) == [Mark.UNREADABLE]
    assert marks_of(problem, q="Exploding gradient") == [WRONG]
    assert marks_of(problem, q="?") == marks_of(problem, q="don't know") == [BLANK]
    typed = read_fields({"q": "gradients vanish"}, problem.fields)
    assert [mark_written(problem, typed, {"q": ruling}).credit for ruling in (True, False)] == [
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"variables": LAYER, "answer": "x @ W"}, "shapes do not fit"),
        ({"variables": LAYER, "answer": "diff(sum(W @ x), W)"}, "Write its result out"),
        ({"variables": LAYER, "answer": "x[0]*t"}, "cannot be"),
        ({"variables": {"x": "n x 1"}, "answer": "x"}, "shape of x cannot be read"),
        ({"variables": {"x": "n", "T": ""}, "answer": "x^T"}, "write W.T"),
        ({"variables": SQUARE, "answer": "A^-1 @ x"}, "write inv"),
        ({"variables": {"x": 3}, "answer": "x"}, "x must be text"),
        ({"variables": {"x": "n", "n": "m"}, "answer": "x"}, "both a size and"),
        ({"functions": ["g"], "answer": "g(1)"}, "needs its variables"),
        ({"variables": ["g"], "functions": ["g"], "answer": "g"}, "two things are called g"),
        ({"words": ["yes"], "answer": "1"}, "both words and answer"),
        ({"words": [" "]}, "is empty"),
    ],
)
def test_an_authors_slip_is_refused(part, said):
    with pytest.raises((BadSetting, Unworkable), match=said):
        question({"q": part})


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("784*128", "100,352", Mark.RIGHT),
        ("784*128", "100,352 parameters", Mark.RIGHT),
        ("784*128 + 128", "100,352 + 128", Mark.RIGHT),
        ("784*128 + 128", "100,352", Mark.WRONG),
        ("784*128", "100,352 or so, I think", Mark.UNREADABLE),
        ("5/4", "1,250", Mark.UNREADABLE),
        ("100", "100,000", Mark.UNREADABLE),
    ],
)
def test_a_comma_groups_thousands_where_the_key_is_a_large_count(key, text, expected):
    assert marks_of(question({"n": key}), n=text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("X^T X/N + lam I", RIGHT),
        ("X^T X/N + lam I_d", RIGHT),
        (r"X^T X/N + lam I_{d}", RIGHT),
        ("X.T @ X/N + lam*np.eye(d)", RIGHT),
        ("X^T X/N + lam I_n", RIGHT),
        ("X^T X/N + lam I_N", Mark.UNREADABLE),
        ("X.T @ X/N + lam*np.eye(N)", Mark.UNREADABLE),
        ("X^T X/N + lam eye(N^9)", Mark.UNREADABLE),
        ("X^T X/N - lam I_d", WRONG),
    ],
)
def test_an_identity_of_the_wrong_size_is_for_a_person(text, expected):
    part = {"variables": {"X": "N d", "lam": ""}, "answer": "X.T @ X/N + lam*I"}
    assert marks_of(question({"H": part}), H=text) == [expected]


@pytest.mark.parametrize(
    ("output", "before", "slope_before"),
    [
        ("cell(1/2, -1)", 0.5, 0),
        ("iterate(cell, 0, [1, -1])", np.tanh(1), 0),
        ("iterate(again, 1, 2)", np.tanh(0.5), 1 - np.tanh(0.5) ** 2),
        ("iterate(again, 1, 1)", 1, 0),
    ],
)
def test_a_slip_in_the_last_step_of_a_cell_costs_once(output, before, slope_before):
    let = {"cell(s, x)": "tanh(w*s + x)", "again(s)": "tanh(w*s)"}
    problem = question({"h": output, "dw": "diff(h, w)"}, draw={"w": "1/2"}, let=let)
    dw = (1 - 0.9**2) * (before + 0.5 * slope_before)
    assert marks_of(problem, h="0.9", dw=f"{dw:.4f}") == [WRONG, CARRIED]
    assert marks_of(problem, h="0.9", dw=f"{dw + 0.02:.4f}") == [WRONG, WRONG]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[0.7071, 0.7071]", RIGHT),
        ("[0.71, 0.71]", Mark.ROUGH),
        ("[-0.71, -0.71]", Mark.ROUGH),
        ("[0.75, 0.75]", WRONG),
        ("[1, 1]", WRONG),
        ("[0.6, 0.8]", WRONG),
    ],
)
def test_too_few_digits_for_a_condition_are_a_rounding(text, expected):
    part = {"answer": "[1, 1]/sqrt(2)", "check": "v[0] == v[1] and norm(v) == 1"}
    assert marks_of(question({"v": part}), v=text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("(σ(wx) - t)x", RIGHT), ("(y - t)x", Mark.UNREADABLE), ("(q - t)x", WRONG)],
)
def test_an_answer_in_a_letter_that_the_text_defines_is_for_a_person(text, expected):
    part = {"variables": ["w", "x", "t"], "answer": "(sigmoid(w*x) - t)*x"}
    problem = question({"dw": part}, text=r"A unit has $y = \sigma(wx)$.")
    assert marks_of(problem, dw=text) == [expected]


@pytest.mark.parametrize("order", ["c u b W", "u c W b"])
@pytest.mark.parametrize("slipped", ["output", "hidden", "one entry"])
def test_a_wrong_delta_costs_once_though_only_weights_and_biases_are_asked(order, slipped):
    W, b, x = np.array([[0.5, -0.3], [0.2, 0.4]]), np.array([0.1, -0.2]), np.array([2, -1])
    u, c = np.array([2, -3]), 0.25
    h = np.tanh(W @ x + b)
    output = sigmoid(c + u @ h) - (2 if slipped == "output" else 1)
    hidden = output * u * (1 - h if slipped == "hidden" else 1 - h**2)
    found = {"c": output, "u": output * h, "b": hidden, "W": np.outer(hidden, x)}
    found["W"][0, 1] *= 3 if slipped == "one entry" else 1
    given = {
        name: str(np.array(v).tolist()) for name, v in zip("Wbxuc", (W, b, x, u, c), strict=True)
    }
    let = {"h": "tanh(W @ x + b)", "L": "-log(sigmoid(c + dot(u, h)))"}
    problem = question({f"d{n}": f"diff(L, {n})" for n in order.split()}, draw=given, let=let)
    texts = {f"d{name}": str(found[name].round(4).tolist()) for name in order.split()}
    assert mark(problem, texts).credit == pytest.approx(3 / 4)
    zeros = {name: str((0 * found[name[1]]).tolist()) for name in texts}
    assert mark(problem, zeros).credit == 0


@pytest.mark.parametrize(
    ("key", "typed", "words"),
    [
        ("outer(f'(A @ v), v)", "f(A v) v^T", "use f(A v) in place of its slope f′(A v)"),
        ("outer(f'(A @ v), v)", "v f'(A v)^T", "take the outer product of f′(A v) and v in the"),
        ("(A + A.T) @ v", "2 A v", "do not transpose A"),
        ("(A + A.T) @ v", "A v", "leave out the term Aᵀ"),
        ("v / norm(v)", "v", "do not divide by"),
        ("(A + A.T) @ v", "3 A v", ""),
    ],
)
def test_a_slip_in_a_derivation_is_named(key, typed, words):
    part = {"answer": key, "variables": {"A": "n n", "v": "n"}, "functions": ["f"]}
    verdict = mark(question({"g": part}), {"g": typed})
    assert verdict.credit == 0
    assert [words in one.explanation for one in verdict.made] == ([True] if words else [])
