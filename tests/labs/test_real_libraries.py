"""Labs that use PyTorch, scikit-learn, scipy and pandas. Each takes seconds to load."""

from importlib.util import find_spec

import pytest
from projects import each, graded, problem

SETTINGS = problem(function="f", solution="lab.py", cases="cases.py")
CASES = "def one(f, rng):\n    return f(rng.normal(size=(8, 3)), rng.normal(size=8))\n"
FIT = "import numpy as np\ndef f(X, y):\n    return np.linalg.lstsq(X, y)[0]\n"
NET = """
import torch
from torch import nn

def f(X, y):
    X, y = torch.tensor(X).float(), torch.tensor(y).float()
    net = nn.Sequential(nn.Linear(3, 4), nn.Dropout(), nn.Tanh(), nn.Linear(4, 1))
    optimiser = torch.optim.Adam(net.parameters(), lr=0.1)
    data = torch.utils.data.TensorDataset(X, y)
    for inputs, targets in torch.utils.data.DataLoader(data, batch_size=4, shuffle=True):
        optimiser.zero_grad()  # SOLUTION
        ((net(inputs)[:, 0] - targets) ** 2).mean().backward()
        optimiser.step()
    return net(X), dict(net.named_parameters()), torch.get_num_threads()
"""


def needs(*libraries):
    lacking = [name for name in libraries if not find_spec(name)]
    return pytest.mark.skipif(bool(lacking), reason=f"{lacking} is not installed")


@pytest.mark.long
@needs("torch")
def test_pytorch_is_seeded_and_its_tensors_are_compared_as_they_are(tmp_path):
    work = {
        "right": NET.replace("optimiser.zero_grad()", "net.zero_grad()"),
        "large": NET.replace("optimiser.zero_grad()", "net.zero_grad(); torch.ones(150_000_000)"),
        "double": NET.replace(
            "import torch", "import torch\ntorch.set_default_dtype(torch.float64)", 1
        ),
        "accumulating": NET.replace("optimiser.zero_grad()", "1"),
        "gpu": NET.replace("optimiser.zero_grad()", "net.cuda()"),
        "mac": NET.replace("optimiser.zero_grad()", "torch.ones(1, device='mps')"),
        "typed": NET.replace("optimiser.zero_grad()", "torch.Generator(device='cuda')"),
        "workers": NET.replace("shuffle=True", "shuffle=True, num_workers=1"),
    }
    work = {student: {"lab.py": text} for student, text in work.items()}
    work["x-bool"] = {"lab.py": NET.replace("optimiser.zero_grad()", "torch.rand(1, dtype=bool)")}
    course, found = graded(tmp_path, SETTINGS, {"lab.py": NET, "cases.py": CASES}, work)
    assert list(found.values()) == [[10], [10], [10], [0], [None], [None], [None], [None], [0]]
    assert "not implemented for" in course.feedback("x-bool")


@pytest.mark.long
@needs("torch", "sklearn", "scipy", "pandas")
def test_a_student_may_use_a_library_that_the_solution_does_not(tmp_path):
    work = {
        "torch": "import torch\ndef f(X, y):\n"
        "    return torch.linalg.lstsq(torch.tensor(X, requires_grad=True), torch.tensor(y))[0]",
        "sklearn": "from sklearn.linear_model import LinearRegression\nfrom rich import print\n"
        "def f(X, y):\n    return LinearRegression(fit_intercept=False).fit(X, y).coef_",
        "neighbours": f"from sklearn.neighbors import KNeighborsClassifier\n{FIT}".replace(
            "return", "KNeighborsClassifier(1, algorithm='brute').fit(X, y > 0).predict(X); return"
        ),
        "jobs": f"from sklearn.neighbors import KNeighborsClassifier\n{FIT}".replace(
            "return", "KNeighborsClassifier(1, n_jobs=-1).fit(X, y > 0).predict(X); return"
        ),
        "scipy": "import scipy.linalg\ndef f(X, y):\n    return scipy.linalg.lstsq(X, y)[0]",
        "pandas": f"import pandas\n{FIT}".replace(
            "return np.linalg.lstsq(X, y)[0]",
            "pandas.DataFrame(X).plot(); return pandas.Series(np.linalg.lstsq(X, y)[0])",
        ),
    }
    work = {student: {"homework.py": text} for student, text in work.items()}
    _, found = graded(tmp_path, SETTINGS, {"lab.py": FIT, "cases.py": CASES}, work)
    assert found == each(work, 10)


def test_what_is_printed_can_be_redirected(tmp_path):
    cases = """
        import contextlib, io
        def one(f, rng):
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                f(int(rng.integers(99)))
            return printed.getvalue()
        """
    right = "def f(n):\n    print('epoch', n)\n"
    work = {"ann": {"homework.py": right}, "bob": {"homework.py": "def f(n): n"}}
    _, found = graded(tmp_path, SETTINGS, {"lab.py": right, "cases.py": cases}, work)
    assert found == {"ann": [10], "bob": [0]}
