# Any key here, or in a group, can be overridden on the command line: harness run seeds=5
# The selected file in profile/ overrides these values; profile=standard is the default.
defaults:
  - _self_
  - claims
  - tuning: published
  - executor: local

name: ${profile_name}  # results go to OUT_DIR/results/NAME, reports to OUT_DIR/reports/NAME
out_dir: .
data_dir: null         # a directory of raw files; `harness data` lists the expected files
cache_dir: null        # prepared datasets; by default OUT_DIR/datasets/cache
config_dir: null       # a directory of your own dataset/, model/, profile/ and experiment/ YAML
                       # files; an experiment is DIR/experiment/NAME.yaml beside DIR/experiment/NAME.py
offline: false
dry_run: false         # harness run prints its plan and estimate, and trains nothing
replace_reference: false  # allow name=reference to overwrite an existing reference report

experiments:           # in the report's order; the cheapest runs first
  - baselines
  - boosting_mode
  - dataset_size
  - target_statistics
  - combinations
  - permutations
  - raw_setting
  - running_time
  - prediction_shift
  - today
datasets: null         # by default, those of the profile's default_datasets that are available
models: [ours, catboost, lightgbm, xgboost]

threads: null          # per fit; by default the usable CPU count, at most 8
max_trees: null        # limit on every fit's tree count, for quick runs
max_train_rows: null   # limit on every fit's training rows, for quick runs

tuning:                # the paper's budget, the same for every model; profiles reduce it
  trials: 50
  folds: 5
  max_trees: 5000
  patience: null       # early stopping rounds in each fold; null disables early stopping
  budget_seconds: null # training time per model and dataset after which no new trial starts
  seed: 0

ablation:              # seeds, learning_rate and max_trees are set in conf/profile/
  catboost_seeds: null # a lower seed count for CatBoost's expensive fits; null uses `seeds`
  settings:            # base settings by library; each ablation varies one of them
    ours:
      {boosting: ordered, target_statistic: ordered, max_combination_size: 4, n_permutations: 3,
       leaf_steps: 1}
    catboost: {permutation_count: 4, leaf_estimation_iterations: 1}

statistics:
  alpha: 0.05
  margin_percent: 0.5  # equivalence margin, in percent of the reference model's loss

download:
  openml_server: https://www.openml.org/api/v1/xml
  splits_url: https://raw.githubusercontent.com/catboost/benchmarks/45bed9758fa38d84bca5421458242dc38c34c933/quality_benchmarks
  connect_seconds: 5
  deadline_seconds: 900
