"""Each case runs with the solution and with your code, and the two results must agree."""

import numpy as np


def _unit(rng, inputs):
    return {"w": rng.normal(size=inputs), "b": rng.normal()}


def one_example(loss_and_gradient, rng):
    return loss_and_gradient(_unit(rng, 2), rng.normal(size=(1, 2)), np.array([1]))


def a_batch(loss_and_gradient, rng):
    return loss_and_gradient(_unit(rng, 3), rng.normal(size=(8, 3)), rng.integers(2, size=8))


def predicting(Perceptron, rng):
    model = Perceptron(3)
    model.w, model.b = rng.normal(size=3), rng.normal() / 4
    return model.predict(rng.normal(size=(20, 3)))


def two_epochs(Perceptron, rng):
    model = Perceptron(2)
    model.fit(rng.normal(size=(6, 2)), rng.permutation([0, 0, 0, 1, 1, 1]), epochs=2)
    return {"w": model.w, "b": model.b}


def unseen_points(Perceptron):
    """accuracy on points whose labels are held back"""
    train = np.loadtxt("train.csv", delimiter=",")
    model = Perceptron(2)
    model.fit(train[:, :2], train[:, 2], epochs=20)
    return model.predict(np.loadtxt("test.csv", delimiter=","))
