ruleweave:
  format: 1
  plugins:
    ruleweave-kg: 0.1.0+src
  components:
    task/link: ruleweave-kg
    scorer/complex: ruleweave-kg
  fingerprint: null
  files:
  - facts.csv
  - inputs.json
  - model.keras
  - model.rules.txt
  - predictions.csv
  - report.html
  - schema.json
task: link
data:
  train: ../data/train.tsv
  val: ../data/val.tsv
  test: ../data/test.tsv
  reverses: keep
  header: null
model:
  name: complex
  dimension: 4
  encoder: null
rules: null
regularizer: null
train:
  seed: 0
  epochs: 12
  patience: 20
  batch_size: null
  learning_rate: null
  schedule: null
  weight_decay: null
  negatives: null
  relation_prediction: null
  use: both
  mining:
    time: null
    effort: 1
    length: 3
    constants: true
    support: null
    confidence: 0.001
    most: 5000
    seed: 0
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
