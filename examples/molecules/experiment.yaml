data:
  format: smiles
  path: library.csv
  split: scaffold
  descriptors: false  # One of them is the computed logP itself.
  substructures:
    carboxyl: "C(=O)[OH]"
    tetrazole: "c1nnn[nH]1"
predict: [logp, acidic]
rules:
  - "acids: carboxyl(M) | tetrazole(M) -> acidic(M)."
regularizer: {strength: 1}
