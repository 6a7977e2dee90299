label: Churn
files: [kdd2009/orange_small_train.data, kdd2009/orange_small_train_churn.labels]
reader: kdd2009
openml: {id: 1112, target: CHURN}
how_to_get: the small training set of KDD Cup 2009

target: label
positive: "1"
categorical:
  [Var191, Var192, Var193, Var194, Var195, Var196, Var197, Var198, Var199, Var200, Var201,
   Var202, Var203, Var204, Var205, Var206, Var207, Var208, Var210, Var211, Var212, Var213,
   Var214, Var215, Var216, Var217, Var218, Var219, Var220, Var221, Var222, Var223, Var224,
   Var225, Var226, Var227, Var228, Var229]

rows: 50000
columns: 230
positives: 3672
labels_digest: "43f891e1aa8d05e6"

split: authors
authors_split:
  path: prepare_appetency_churn_upselling/churn/stratified_test_idx_churn.txt
  digest: "330acc17c89f37b7"
