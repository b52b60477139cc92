ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-gnn: 0.1.0+src
    ruleweave-core: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    layer/mpnn: ruleweave-gnn
  fingerprint: sha256:8ff8816366e25a535fc2d32db65d5aed
task: predict
data:
  format: tables
  nodes:
    atom:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/atom.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      id: null
    molecule:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/molecule.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      id: null
  edges:
    bond:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/bond.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      source: source
      target: target
      from: atom
      to: atom
      symmetric: true
      messages: true
      reverse: null
      weight: null
      pool: false
    part:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/part.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      source: source
      target: target
      from: atom
      to: molecule
      symmetric: false
      messages: true
      reverse: null
      weight: null
      pool: true
  missing: []
predict:
- name: toxic
- name: short
model:
  name: mpnn
  hidden: 4
  layers: 1
  activation: relu
  dropout: 0.5
  input_dropout: null
  head: true
  readout: sum
  steps: 2
  update: gru
  aggregation: mean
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
