"""A whole fit: prepare the data, grow rounds until a stopping rule applies, and build the model."""

import time
from typing import NamedTuple

import numpy as np
from rich.console import Console
from rich.progress import Progress

from harness.boosting.features.training_data import WeightedRows, prepare_training_data
from harness.boosting.losses import Loss
from harness.boosting.model.tree_ensemble import TreeEnsemble
from harness.boosting.model.unseen_values import NO_SUBSTITUTES
from harness.boosting.resolved_parameters import StoppingMode, TrainingParameters
from harness.boosting.runtime.array_types import FloatArray
from harness.boosting.training.bagging import BaggedBooster
from harness.boosting.training.early_stopping import CrossValidationMonitor, EvalSetMonitor
from harness.boosting.training.ensemble_builder import EnsembleBuilder
from harness.boosting.training.importances import compute_importances
from harness.boosting.training.substitutes import fit_substitutes
from harness.boosting.tree.grown_trees import GrownTrees, concatenate_trees, select_trees
from harness.tabular import Schema

_CROSS_VALIDATION_INTERVAL = 10  # rounds
# Batches double up to about twice this time. Python handles Ctrl-C only between batches.
_MIN_BATCH_SECONDS = 0.1


class TrainingOutput(NamedTuple):
    ensemble: TreeEnsemble
    feature_importances: FloatArray
    eval_losses: FloatArray


def train_ensemble(
    schema: Schema,
    rows: WeightedRows,
    eval_rows: WeightedRows | None,
    loss: Loss,
    parameters: TrainingParameters,
) -> TrainingOutput:
    """Fit an ensemble. `eval_rows` affect it only under `StoppingMode.EVAL_SET`."""
    data = prepare_training_data(rows, schema.category_counts, loss, parameters)
    booster = BaggedBooster(data, parameters)
    substitutes = NO_SUBSTITUTES
    if parameters.marginalizes_unseen:
        substitutes = fit_substitutes(rows, data.statistic_targets[0].astype(float))
    builder = EnsembleBuilder(data, booster.holdout_rows, substitutes, parameters.n_threads)
    eval_monitor = None if eval_rows is None else EvalSetMonitor(data, eval_rows, parameters)

    trees = _grow_until_stopped(booster, builder, eval_monitor, parameters)
    del booster  # its caches are most of the memory in use
    if not np.isfinite(trees.leaf_values).all():
        raise ValueError("Training diverged. Lower learning_rate, or raise l2_regularization.")

    eval_losses = np.array(eval_monitor.losses if eval_monitor else [])
    if parameters.stopping_mode is StoppingMode.CROSS_VALIDATION:
        eval_losses = eval_losses[: len(trees.depths) // parameters.n_members]
    importances = compute_importances(schema, data.layout, trees)
    return TrainingOutput(builder.build_ensemble(trees), importances, eval_losses)


def _grow_until_stopped(
    booster: BaggedBooster,
    builder: EnsembleBuilder,
    eval_monitor: EvalSetMonitor | None,
    parameters: TrainingParameters,
) -> GrownTrees:
    cross_validates = parameters.stopping_mode is StoppingMode.CROSS_VALIDATION
    fold_monitor, batch_size = CrossValidationMonitor(), 1
    if cross_validates:
        batch_size = _CROSS_VALIDATION_INTERVAL
    batches, n_rounds = [], 0
    with Progress(console=Console(stderr=True), disable=not parameters.shows_progress) as progress:
        task = progress.add_task(
            "Boosting", total=None if cross_validates else parameters.max_rounds
        )
        while n_rounds < parameters.max_rounds and not fold_monitor.should_stop:
            batch_size = min(batch_size, parameters.max_rounds - n_rounds)
            start_time = time.perf_counter()
            batches.append(booster.grow_rounds(batch_size))
            n_rounds += batch_size
            progress.update(task, completed=n_rounds, description=f"Boosting: {n_rounds} rounds")
            if eval_monitor:
                eval_monitor.record_trees(builder.build_ensemble(batches[-1]))
                if eval_monitor.should_stop:
                    break
            if cross_validates:
                fold_monitor.record_loss(n_rounds, booster.compute_validation_loss())
            elif time.perf_counter() - start_time < _MIN_BATCH_SECONDS:
                batch_size = min(2 * batch_size, parameters.early_stopping_rounds)
    if eval_monitor and parameters.stopping_mode is StoppingMode.EVAL_SET:
        n_rounds = eval_monitor.selected_rounds
    elif fold_monitor.should_stop:
        n_rounds = fold_monitor.selected_rounds or n_rounds  # 0 if every loss was NaN
    return select_trees(concatenate_trees(batches), slice(n_rounds * parameters.n_members))
