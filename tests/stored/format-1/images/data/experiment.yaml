data:
  nodes:
    picture:
      path: picture.csv
      features: pixels.npy
  edges: {}
predict: light
model:
  name: cnn
  filters: 2
  hidden: 4
train:
  epochs: 12
