"""Early stopping on the bagging members' validation folds, or on the user's evaluation set."""

import numpy as np

from harness.boosting.features.training_data import TrainingData, WeightedRows
from harness.boosting.model.predictor import Predictor
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.resolved_parameters import TrainingParameters

# The members' average overfits later than one member, and its leaf values use more rows.
_ROUND_MULTIPLIER = 1.3
_MIN_ROUNDS_WITHOUT_IMPROVEMENT = 30


class CrossValidationMonitor:
    """Selects _ROUND_MULTIPLIER times the round with the lowest validation loss."""

    def __init__(self) -> None:
        self._best_loss, self._best_round, self._n_rounds = np.inf, 0, 0

    def record_loss(self, n_rounds: int, loss: float) -> None:
        self._n_rounds = n_rounds
        if loss < self._best_loss:
            self._best_loss, self._best_round = loss, n_rounds

    @property
    def selected_rounds(self) -> int:
        return round(self._best_round * _ROUND_MULTIPLIER)

    @property
    def should_stop(self) -> bool:
        min_rounds = self._best_round + _MIN_ROUNDS_WITHOUT_IMPROVEMENT
        return self._n_rounds >= max(self.selected_rounds, min_rounds)


class EvalSetMonitor:
    """Records the loss on the evaluation set after each round, and selects the lowest."""

    def __init__(
        self, data: TrainingData, rows: WeightedRows, parameters: TrainingParameters
    ) -> None:
        self.losses: list[float] = []
        self._data, self._rows, self._parameters = data, rows, parameters
        self._earlier_score_sums = np.zeros((data.loss.n_outputs, len(rows.y)))
        self._best_index = 0

    def record_trees(self, new_trees: TreeEnsemble) -> None:
        """Append the loss after each round of `new_trees`, which follow those recorded so far."""
        data, rows = self._data, self._rows
        stages = Predictor(new_trees).predict_staged_scores(rows.columns)
        for n_trees, scores in enumerate(stages, start=1):
            if n_trees % self._parameters.n_members == 0 and not self.should_stop:
                total_scores = self._earlier_score_sums + scores
                self.losses.append(data.loss.compute_metric(total_scores, rows.y, rows.weights))
                if self.losses[-1] < self.losses[self._best_index]:
                    self._best_index = len(self.losses) - 1
        baseline = data.target_scaling.restore_values(data.baseline_prediction[:, None])
        self._earlier_score_sums += scores - baseline

    @property
    def selected_rounds(self) -> int:
        return self._best_index + 1

    @property
    def should_stop(self) -> bool:
        return len(self.losses) > self._best_index + self._parameters.early_stopping_rounds
