ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-core: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    model/mlp: ruleweave-keras
  fingerprint: sha256:6aaed46259418cae55f9436faa50ca75
task: predict
data:
  format: tables
  nodes:
    loan:
      missing:
      - '-1'
      types: {}
      decimal: null
      dates: null
      path: ../data/loan.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      id: id
  edges: {}
  missing: []
predict:
- name: repaid
- name: grade
- name: limit
model:
  name: mlp
  hidden: 4
  layers: 2
  activation: relu
  dropout: 0.5
  input_dropout: null
  head: false
  readout: sum
rules: []
regularizer: null
train:
  seed: 0
  epochs: 12
  patience: 100
  learning_rate: null
  schedule: null
  weight_decay: null
  fanout: null
folds: null
limits:
  groundings: 20000000
  sample: 1000000
  states: 4194304
  values: 400000000
  cells: 256
  nesting: 100
  nodes: 1000000
  terms: 4096
  literals: 20000000
  conflicts: 200000
  steps: 1000000
  batch_nodes: 1000000
  batch_edges: 10000000
  repair_seconds: 60
