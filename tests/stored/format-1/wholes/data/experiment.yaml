data:
  nodes:
    atom:
      path: atom.csv
    molecule:
      path: molecule.csv
  edges:
    bond:
      path: bond.csv
      from: atom
      to: atom
      symmetric: true
    part:
      path: part.csv
      from: atom
      to: molecule
      pool: true
predict:
- toxic
- short
model:
  name: mpnn
  hidden: 4
train:
  epochs: 12
