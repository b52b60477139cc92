ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-gnn: 0.1.0+src
    ruleweave-text: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    layer/gcn: ruleweave-gnn
  fingerprint: sha256:db9eca3a776e690562f7a8df785ae8a7
task: predict
data:
  format: text
  missing: []
  keep_na: []
  types: {}
  decimal: null
  dates: null
  path: ../data/table.csv
  features: null
  shape: null
  split: null
  time: null
  train_only: []
  id: null
  text: text
  stop_words: []
  min_documents: 2
  max_words: 20000
  window: 20
  neighbours: 4
predict:
- name: mood
model:
  name: gcn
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
