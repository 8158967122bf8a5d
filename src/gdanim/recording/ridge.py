"""Ridge regression over a range of λ, as the picture needs it. Weights are those of the scaled features."""

from collections.abc import Mapping
from dataclasses import dataclass

from gdanim.arrays import Array
from gdanim.dataset import Dataset


@dataclass(frozen=True, eq=False)
class RidgeRecording:
    dataset: Dataset
    scaled: bool
    deviations: Array  # by which the features were divided
    gammas: Array  # the eigenvalues of XᵀX, largest first
    directions: Array  # its eigenvectors, as rows
    lambdas: Array
    table: Mapping[str, Array]  # as in the CSV
    weights: Array  # lambdas by features
    path_lambdas: Array  # those, among neighbours if there is only one
    path_weights: Array
    resamples: Array  # resamples by lambdas by features
    resampled_rows: int
    resample_noise: float  # a share of each feature's deviation

    @property
    def singular(self) -> bool:
        return bool(self.gammas[-1] == 0)
