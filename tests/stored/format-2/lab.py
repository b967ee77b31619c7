"""The solutions, the named mistakes and the judges. Students never see this file."""

import numpy as np


def loss_and_gradient(params, X, t):
    """The mean cross-entropy of a logistic unit, and its gradient.

    params is {"w": array of shape (R,), "b": number}. X has shape (Q, R), with one input in each
    row, and t holds Q targets that are 0 or 1. Returns loss, {"w": ..., "b": ...}.
    """
    y = 1 / (1 + np.exp(-(X @ params["w"] + params["b"])))
    loss = -np.mean(t * np.log(y) + (1 - t) * np.log(1 - y))
    return loss, {"w": X.T @ (y - t) / len(t), "b": np.mean(y - t)}


def loss_and_gradient_mistake_bias_left_out(params, X, t):
    """You left the bias out of the net input."""
    return loss_and_gradient(params | {"b": 0}, X, t)


class Perceptron:
    """One threshold unit. Its output is 1 if w.x + b >= 0, and otherwise 0."""

    def __init__(self, inputs):
        """Set self.w to an array of zeros, and self.b to 0."""
        self.w, self.b = np.zeros(inputs), 0.0

    def predict(self, X):
        """The output for each row of X."""
        return (X @ self.w + self.b >= 0).astype(int)

    def fit(self, X, t, epochs):
        """Apply the perceptron rule, with rate 1, to each row in turn, in each epoch."""
        for _ in range(epochs):
            for x, target in zip(X, t, strict=True):
                error = target - self.predict(x[None])[0]
                self.w = self.w + error * x
                self.b += error


def judge_unseen_points(predicted):
    accuracy = np.mean(np.reshape(predicted, -1) == np.loadtxt("test_labels.csv"))
    return (accuracy - 0.6) / 0.3, f"Your accuracy is {accuracy:.0%}. Full marks need 90%."
