"""Where everything on a network's diagram goes, and the same diagram in words."""

from dataclasses import dataclass
from typing import Any

from perceptutor.problems.figures import Network

INPUT, LAYER, OUTPUT, HEIGHT = 16, 162, 46, 140  # in the picture's own units


@dataclass(frozen=True)
class Caption:
    symbol: str
    layer: int = 0  # printed as a superscript
    size: str = ""


def lay_out(network: Network) -> dict[str, Any]:
    book, sizes = network.book, network.sizes

    def size(rows: int, columns: int | None = None) -> str:
        return f"{sizes[rows]}×{1 if columns is None else sizes[columns]}" if sizes else ""

    layers = [
        {
            "left": INPUT + (m - 1) * LAYER,
            "W": Caption(book.weight_symbol, m, size(m, m - 1)),
            "b": Caption(book.bias_symbol, m, size(m)) if network.bias else None,
            "n": Caption(book.net_symbol, m, size(m)),
            "f": Caption("f", m, transfer),
            "a": Caption(book.output_symbol, m, size(m)),
        }
        for m, transfer in enumerate(network.transfers, 1)
    ]
    return {
        "width": INPUT + len(layers) * LAYER + OUTPUT, "height": HEIGHT, "layer_width": LAYER,
        "p": Caption(book.input_symbol, size=size(0)), "layers": layers,
    }  # fmt: skip


def describe(network: Network) -> str:
    said = ["A network in abbreviated notation."]
    if network.sizes:
        said.append(f"Inputs: {network.sizes[0]}.")
    for m, transfer in enumerate(network.transfers, 1):
        source = f"the output of layer {m - 1}" if m > 1 else "the input"
        said.append(
            f"Layer {m} multiplies {source} by its weight matrix{', adds its bias' * network.bias} "
            f"and applies {transfer or 'its transfer function'}."
        )
        if network.sizes:
            said.append(f"Neurons: {network.sizes[m]}.")
    return " ".join(said)
