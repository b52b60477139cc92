ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-core: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    model/cnn: ruleweave-keras
  fingerprint: sha256:481de53712d1c2ddbcfa7a979b68e404
task: predict
data:
  format: tables
  nodes:
    picture:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/picture.csv
      features: ../data/pixels.npy
      shape: null
      split: null
      time: null
      train_only: []
      id: null
  edges: {}
  missing: []
predict:
- name: light
model:
  name: cnn
  filters: 2
  hidden: 4
  dropout: 0.2
  shift: 0.08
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
