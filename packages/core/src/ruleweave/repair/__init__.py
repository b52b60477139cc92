"""Hard rules as a guarantee: the most probable predictions that satisfy them all.

`guarantee` is the way in. `encoding` turns the groundings into a `Problem` over the classes of
`cells`, `search` solves it exactly, and `conflicts` says why when nothing does. Predicted numbers
are held to their `bounds`.
"""
