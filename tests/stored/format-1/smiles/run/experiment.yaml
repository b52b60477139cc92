ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-chem: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    model/dmpnn: ruleweave-chem
  fingerprint: sha256:dc6b10528d50f1a8fa6ad18d44110331
task: predict
data:
  format: smiles
  missing: []
  types: {}
  decimal: null
  dates: null
  path: ../data/table.csv
  features: null
  shape: null
  split: part
  time: null
  train_only: []
  id: null
  smiles: null
  substructures: {}
  descriptors: false
  longest: 1000
predict:
- name: polarity
model:
  name: dmpnn
  hidden: 4
  depth: 3
  dropout: 0.2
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
