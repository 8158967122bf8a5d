"""A network's mean loss, error and accuracy over rows, for many parameter vectors at once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from gdanim.core.arrays import Array
from gdanim.core.work import CORES, ONE_THREAD_WORK
from gdanim.problems.network import Network

BLOCK = 1 << 16  # numbers worked on at a time, so that they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Rows:
    x: Array  # terms by rows
    y: Array
    weights: Array  # how many rows of the whole set each one stands for

    @classmethod
    def whole(cls, x: Array, y: Array) -> "Rows":
        return cls(x, y, np.ones(len(y)))

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, picked: slice | Array) -> "Rows":
        return Rows(self.x[:, picked], self.y[picked], self.weights[picked])

    def sample(self, most: int) -> "Rows":
        """About `most` rows whose weighted loss follows that of the whole set.

        One wild value or a rare class can carry most of a loss, and an even sample would miss it. So an
        unusual row is likelier to be taken, and counts for that much less.
        """
        if len(self) <= most:
            return self
        reach = np.einsum("tn,tn->n", self.x, self.x)
        if self.y.dtype.kind == "f":
            rarity = np.square(self.y - self.y.mean())
        else:
            rarity = 1 / np.bincount(self.y)[self.y]
        shares = 0.5 / len(self) + 0.25 * reach / (reach.sum() or 1) + 0.25 * rarity / (rarity.sum() or 1)
        chances = np.minimum(1, most * shares)
        taken = np.flatnonzero(np.random.RandomState(0).rand(len(self)) < chances)
        return Rows(self.x[:, taken], self.y[taken], 1 / chances[taken])


def mean_scores(network: Network, thetas: Array, rows: Rows, loss_only: bool = False) -> dict[str, Array]:
    rows_at_once = min(len(rows), 4096)
    vectors_at_once = max(1, BLOCK // (rows_at_once * max(network.widths[1:])))
    blocks = [rows[first : first + rows_at_once] for first in range(0, len(rows), rows_at_once)]
    count = rows.weights.sum()

    @np.errstate(all="ignore")  # threads do not inherit it, and a diverging run overflows
    def score(first: int) -> dict[str, Array]:
        some = thetas[first : first + vectors_at_once]
        totals: dict[str, Array] = {}
        for block in blocks:
            for name, values in network.score_sums(some, block.x, block.y, block.weights, loss_only).items():
                totals[name] = totals.get(name, 0) + values
        return totals

    firsts = range(0, len(thetas), vectors_at_once)
    if len(thetas) * len(rows) * network.row_cost < ONE_THREAD_WORK:
        parts = list(map(score, firsts))
    else:
        with ThreadPoolExecutor(min(8, CORES)) as pool:
            parts = list(pool.map(score, firsts))
    return {name: np.concatenate([part[name] for part in parts]) / count for name in parts[0]}
