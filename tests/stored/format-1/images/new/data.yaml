data:
  nodes:
    picture:
      path: picture.csv
      features: pixels.npy
  edges: {}
