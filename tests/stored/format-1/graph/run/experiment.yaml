ruleweave:
  format: 1
  plugins:
    ruleweave-keras: 0.1.0+src
    ruleweave-gnn: 0.1.0+src
    ruleweave-core: 0.1.0+src
    ruleweave-ltn: 0.1.0+src
  components:
    task/predict: ruleweave-keras
    layer/gcn: ruleweave-gnn
  fingerprint: sha256:6e0c57370b5391d423ec9389a2bf3c01
task: predict
data:
  format: tables
  nodes:
    paper:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/paper.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      id: null
  edges:
    cites:
      missing: []
      types: {}
      decimal: null
      dates: null
      path: ../data/cites.csv
      features: null
      shape: null
      split: null
      time: null
      train_only: []
      source: source
      target: target
      from: null
      to: null
      symmetric: true
      messages: true
      reverse: null
      weight: null
      pool: false
  missing: []
predict:
- name: topic
model:
  name: gcn
  hidden: 4
  layers: 2
  activation: relu
  dropout: 0.5
  input_dropout: null
  head: false
  readout: sum
rules:
- 'homophily: cites(X, Y) & topic(X, C) -> topic(Y, C).'
- 'withdrawn [hard]: retracted(X) -> topic(X, speech).'
regularizer:
  name: logic
  strength: null
  semantics: probability
  guard: true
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
