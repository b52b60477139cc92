task: link
data:
  train: train.tsv
  val: val.tsv
  test: test.tsv
model:
  dimension: 4
train:
  epochs: 12
