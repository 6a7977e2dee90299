"""The numpydoc docstrings of the two estimators, which share most of their text."""

_INTRODUCTION = """\
It grows oblivious trees on ordered target statistics and greedy feature combinations, as in
"CatBoost: unbiased boosting with categorical features" (Prokhorenkova et al., 2018). Text,
`category`, date and missing values need no preprocessing. By default it chooses its learning rate
and cross-validates its number of rounds. `PAPER_SETTINGS` gives the paper's algorithm.

Below, a large table has over 100,000 rows, and a wide table over 300 columns."""

_PARAMETERS = """\
n_estimators : int, default=None
    Number of boosting rounds; each round grows one tree per bagging member. None selects it by
    early stopping, up to 2,000. With under 50 rows or a custom loss, None means 200.
learning_rate : float, default=None
    Shrinkage of each tree. None chooses it from the number of rows and `n_estimators`.
max_depth : int, default=6
    Depth of each oblivious tree, from 1 to 16.
boosting : {"plain", "ordered"}, default="plain"
    "ordered" computes each row's gradient with a supporting model that excludes that row.
target_statistic : {"ordered", "greedy", "holdout", "leave_one_out"}, default="ordered"
    Which rows enter a training row's target statistic. "greedy" and "leave_one_out" leak the
    target, and exist for the paper's experiments.
n_permutations : int, default=None
    Number of permutations that choose splits (the paper's s). None means 1 for a cross-validated
    number of rounds or a large table, and otherwise 3.
max_combination_size : int, default=4
    Maximum number of categorical features in a combination (the paper's c_max).
one_hot_max_size : int, default=2
    A feature with at most this many categories gets one-hot splits and no target statistics.
combination_penalty : float, default=None
    Exponent of the score penalty on a combination that the model does not use yet. A higher value
    gives a smaller model. None means `min(0.5, n_samples / 1e6)`.
l2_regularization : float, default=1.0
    L2 penalty on the leaf values (λ).
split_score : {"newton", "cosine"}, default="newton"
    The second-order gain, or the paper's cosine similarity.
min_split_gain : float, default=0.0
    Minimum gain per new leaf for a split (γ). It requires `split_score="newton"`.
random_strength : float, default=1.0
    Scale of the Gaussian noise on split scores.
bagging_temperature : float, default=0.0
    Temperature of the Bayesian bootstrap; 0 disables it.
leaf_steps : int, default=1
    Number of Newton steps in leaf estimation.
max_bins : int, default=None
    Maximum number of bins of a numeric feature, up to 255. None means 255, or 64 if wide.
loss : "auto" or callable, default="auto"
    "auto" is logloss or squared error. A callable `(y, raw_scores) -> (gradients, hessians)`
    returns two arrays in the shape of `raw_scores`, and must treat rows independently.
n_members : int, default=None
    Number of bagging members, whose raw scores are averaged. None means 4, or 2 if large, for a
    cross-validated number of rounds without `time_ordered`, and otherwise 1.
subsample : float, default=None
    Expected fraction of rows that choose a tree's splits, drawn by gradient-based sampling. None
    means 0.8, or 0.5 if large or wide.
column_share : float, default=None
    Fraction of the features that each tree samples. None means 0.7, or 0.5 if wide.
new_combinations : int or None, default=4
    Unused combinations that become candidates after a split, beside up to 8 used ones. None means
    all.
max_prefixes : int or None, default=3
    Number of supporting models per permutation in Ordered mode; the longest prefixes are kept.
    None means all.
statistic_grid : {"adaptive", "paper"}, default="adaptive"
    "adaptive" is one statistic with the mean target as prior, on 32 bins centered on it, and a
    logarithmic frequency. "paper" is three priors and a linear frequency, on 16 uniform bins.
numeric_statistics : bool, default=True
    Also target-encode a numeric column whose mean target is not smooth in its value.
also_one_hot : int, default=16
    A feature with at most this many categories gets one-hot splits as well as target statistics.
rate_growth : float, default=None
    Round t has the learning rate `learning_rate * (1 + rate_growth * t)`, up to 0.2. None means
    0.004 if both the learning rate and the number of rounds are automatic, and otherwise 0.
average_permutations : bool, default=True
    Average the leaf values over every permutation's model that is fitted on all rows.
start_from_mean : bool, default=True
    Start from the constant that minimizes the loss, not from a raw score of 0. Squared error
    always starts from the mean.
calendar_features : bool, default=True
    Give each date column its calendar parts, such as the weekday, as well as its time.
merge_duplicates : bool, default=True
    Merge copies of a row into one weighted row, so that no copy leaks its target, and expand a
    frequency table whose weights are counts. Ignored if `fit` receives `groups`.
marginalize_unseen : bool, default=True
    Score a category or missing value that training gives no evidence for as the mean over typical
    values of its column, and warn if many rows have one.
categorical_features : list of str or int, or boolean mask, default=None
    Columns to treat as categorical in addition to text and `category` ones.
time_ordered : bool, default=False
    The rows are in time order. That order is the only permutation, and the latest rows are the
    validation fold.
early_stopping_rounds : int, default=None
    Stop after this many rounds without improvement on `eval_set`, and keep the best round.
cache_megabytes : float, default=None
    Memory budget for cached statistics and histograms. It does not affect the model. None means
    `max(512, n_samples / 2000)`.
verbose : bool or int, default=False
    Show a progress bar on standard error if True or positive.
n_jobs : int, default=None
    Number of threads. It does not affect the model. None means all usable CPUs, within
    OMP_NUM_THREADS; -1 means all, and -2 all but one.
random_state : int, RandomState or None, default=0
    Seed of the permutations, folds, sampling and score noise."""

_ATTRIBUTES = """\
n_estimators_ : int
    Number of rounds in the model.
n_members_ : int
    Number of bagging members, and so of trees per round.
learning_rate_ : float
    Learning rate of the first round.
eval_losses_ : ndarray of shape (n_evaluated_rounds,)
    Logloss or mean squared error on `eval_set` after each round; empty without one.
feature_importances_ : ndarray of shape (n_features_in_,)
    Each column's fraction of the split gain. A combination's gain is divided equally.
importances_by_name_ : dict
    `feature_importances_` by column name, in descending order.
n_features_in_ : int
    Number of columns seen in `fit`.
feature_names_in_ : ndarray of shape (n_features_in_,)
    Column names seen in `fit`. Defined only if they are all strings."""

CLASSIFIER_DOCSTRING = f"""Gradient boosting classifier with native categorical features.

{_INTRODUCTION}

Parameters
----------
{_PARAMETERS}
class_weight : "balanced" or dict, default=None
    A weight for each label, multiplied with `sample_weight`. "balanced" is inversely proportional
    to the class frequencies.

Attributes
----------
classes_ : ndarray of shape (n_classes,)
    The sorted class labels.
{_ATTRIBUTES}

Examples
--------
>>> X, y = [["a"], ["b"]] * 50, ["no", "yes"] * 50
>>> OrderedBoostingClassifier().fit(X, y).predict([["b"]]).tolist()
['yes']
"""

REGRESSOR_DOCSTRING = f"""Gradient boosting regressor with native categorical features.

{_INTRODUCTION}

Parameters
----------
{_PARAMETERS}

Attributes
----------
{_ATTRIBUTES}

Examples
--------
>>> X, y = [["a"], ["b"]] * 50, [10.0, 20.0] * 50
>>> OrderedBoostingRegressor().fit(X, y).predict([["b"]]).round().tolist()
[20.0]
"""
