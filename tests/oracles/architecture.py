import numpy as np

VARIANTS = [
    {},
    {"task": "specify", "layers": 4},
    {"layers": 1, "bias": False},
]


def check(problem):
    """Builds arrays of the key's sizes, and runs an input through them."""
    key, (inputs, *layers) = problem.key.answers, problem["sizes"]
    a, arrays = np.ones(int(inputs)), []
    assert key["p"] == a.size
    for m, neurons in enumerate(layers, 1):
        arrays.append(np.ones([int(size) for size in key[f"W{m}"]]))
        a = arrays[-1] @ a
        assert a.size == neurons == key[f"a{m}"]
        if problem["bias"]:
            arrays.append(np.ones(int(key[f"b{m}"])))
            assert arrays[-1].shape == a.shape
    assert key["parameters"] == sum(array.size for array in arrays)
